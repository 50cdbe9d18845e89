// The system's driver with the manners of NVIDIA's, as measured on an H100: while the kernel `spin` runs, the calls
// below wait for its end, with a lock held that the others need. The remaining functions come from the real library.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef uintptr_t W;
#define PARAMETERS W a0, W a1, W a2, W a3, W a4, W a5, W a6, W a7, W a8, W a9
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9
#define REAL(name) ((W (*)())dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))
#define ASK(function, handle, param) ({ W answer = 0; REAL(function)(handle, param, sizeof answer, &answer, 0); answer; })
enum { RING = 340, STAGING = 56, MOST = 1 << 12, ALLOC_HOST_PTR = 16, USE_OR_COPY_HOST_PTR = 40, USER_EVENT = 0x1204 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static W spinning, queued, staged, cold[MOST], next_cold, cold_argument, pinned, gated, parked, overfull;

static int is_busy(void) { return spinning && (int)ASK(clGetEventInfo, spinning, 0x11D3) > 0; }
static void stall(void) { while (is_busy()) usleep(1000); }
static void count(W *counter, W limit) { *counter = is_busy() ? *counter + 1 : 0; if (*counter > limit) stall(); }
static void queue_up(W queue) { queue == gated ? parked++ : (count(&queued, RING), 0); }
static W chill(W object) { return cold[next_cold++ % MOST] = object; }

static int warm(W object) {
  for (int i = 0; object && i < MOST; i++) if (cold[i] == object) return cold[i] = 0, 1;
  return 0;
}

static int is_named(W kernel, const char *wanted) {
  char name[256] = "";
  REAL(clGetKernelInfo)(kernel, 0x1190, sizeof name, name, 0);
  return !strcmp(name, wanted);
}

// Commands behind a marker that waits for a user event take no room until it is set.
static void note_gate(W queue, W count, W *events) {
  if ((int)count && (int)ASK(clGetEventInfo, events[0], 0x11D1) == USER_EVENT) gated = queue;
}

static void note_launch(W kernel, W event) {
  if (!is_named(kernel, "spin") && !is_named(kernel, "spin_and_print")) return;
  REAL(clRetainEvent)(spinning = event);
  if (is_named(kernel, "spin_and_print")) stall();
}

#define LOCKED(name, before, after) W name(PARAMETERS) { \
    pthread_mutex_lock(&lock); if (overfull) stall(), overfull = 0; \
    before; W result = REAL(name)(ARGUMENTS); after; pthread_mutex_unlock(&lock); return result; }
#define PLAIN(name) LOCKED(name, , )
#define QUEUED(name) LOCKED(name, queue_up(a0), )
#define TRANSFER(name) LOCKED(name, if ((int)a2) stall(); count(&staged, a5 == pinned ? RING : STAGING), )

PLAIN(clFlush) PLAIN(clFinish) PLAIN(clReleaseEvent) PLAIN(clReleaseCommandQueue) PLAIN(clSVMAlloc) PLAIN(clCloneKernel)
PLAIN(clCreateCommandQueueWithProperties) PLAIN(clCreateKernelsInProgram) PLAIN(clEnqueueUnmapMemObject)
LOCKED(clEnqueueMarkerWithWaitList, note_gate(a0, a1, (W *)a2); queue_up(a0), )
QUEUED(clEnqueueFillBuffer) QUEUED(clEnqueueCopyBuffer)
TRANSFER(clEnqueueReadBuffer) TRANSFER(clEnqueueWriteBuffer)
LOCKED(clEnqueueMapBuffer, , if (ASK(clGetMemObjectInfo, a1, 0x1101) & ALLOC_HOST_PTR) pinned = result)
LOCKED(clCreateKernel, , chill(result))
LOCKED(clCreateBufferWithProperties, , if (a2 & USE_OR_COPY_HOST_PTR) chill(result))
LOCKED(clEnqueueMigrateMemObjects, stall(), )
LOCKED(clReleaseProgram, stall(), )
LOCKED(clSVMFree, stall(), )
LOCKED(clEnqueueNDRangeKernel, if (warm(a1) | cold_argument) stall(); cold_argument = 0; queue_up(a0),
       if (!(int)result && a8) note_launch(a1, *(W *)a8))

W clSetUserEventStatus(W event, W status) {
  overfull = (queued += parked) > RING, parked = gated = 0;
  return REAL(clSetUserEventStatus)(event, status);
}

W clReleaseMemObject(W mem) {
  if ((int)ASK(clGetMemObjectInfo, mem, 0x1105) == 1) pthread_mutex_lock(&lock), stall(), pthread_mutex_unlock(&lock);
  return REAL(clReleaseMemObject)(mem);
}

W clSetKernelArg(W kernel, W index, W size, W *value) {
  if (size == sizeof(W) && value && warm(*value)) cold_argument = 1;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

W clGetPlatformInfo(W platform, W param, W room, char *value, W *size) {
  if ((int)param != 0x0903) return REAL(clGetPlatformInfo)(platform, param, room, value, size);
  if (value) strcpy(value, "NVIDIA");
  if (size) *size = sizeof "NVIDIA";
  return 0;
}

// A binary is the source, which is as good for telling whether it calls printf.
W clGetProgramInfo(W program, W param, W room, W *value, W *size) {
  W (*real)() = REAL(clGetProgramInfo);
  if ((int)param == 0x1165 && value) return real(program, 0x1164, 0, 0, value);
  return (int)param == 0x1166 ? real(program, 0x1164, SIZE_MAX, *value, 0) : real(program, param, room, value, size);
}
