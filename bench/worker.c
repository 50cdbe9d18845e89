// The workloads in C. Reads "NAME COUNT" lines, and answers each with nanoseconds per operation, or "-".
// Every command asks for its event and releases it, since the bindings must.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Declared here so that no OpenCL headers are needed.
typedef void *H;
typedef uint32_t U;
int clGetPlatformIDs(U, H *, U *), clGetDeviceIDs(H, uint64_t, U, H *, U *), clFinish(H), clReleaseEvent(H);
int clBuildProgram(H, U, H *, char *, H, H), clSetKernelArg(H, U, size_t, H);
int clGetMemObjectInfo(H, U, size_t, H, H);
int clEnqueueNDRangeKernel(H, H, U, H, size_t *, H, U, H *, H *);
int clEnqueueReadBuffer(H, H, U, size_t, size_t, H, U, H, H *), clEnqueueWriteBuffer(H, H, U, size_t, size_t, H, U, H, H *);
H clCreateContext(H, U, H *, H, H, H), clCreateCommandQueue(H, H, uint64_t, H);
H clCreateBuffer(H, uint64_t, size_t, H, H), clCreateProgramWithSource(H, U, char **, H, H), clCreateKernel(H, char *, H);
H clEnqueueMapBuffer(H, H, U, uint64_t, size_t, size_t, U, H, H, H);

enum { SMALL = 4096, LARGE = 64 << 20, BATCH = 200, ALLOC_HOST_PTR = 16, REFERENCE_COUNT = 0x1105 };
static H context, queue, kernel, x, y, large, event;
static char small_host[SMALL], *large_host, *pinned;
static float two = 2;
static size_t items = 64;
static long count;

#define CHECK(call) do { int status = (call); if (status) { fprintf(stderr, #call ": %d\n", status); exit(1); } } while (0)
#define COMMAND(function, ...) do { CHECK(function(queue, __VA_ARGS__, 0, NULL, &event)); clReleaseEvent(event); } while (0)
#define LAUNCH() COMMAND(clEnqueueNDRangeKernel, kernel, 1, NULL, &items, NULL)
#define TIME(...) ({ double start = now(); for (long i = 1; i <= count; i++) { __VA_ARGS__; } (now() - start) / count; })
#define BATCHED(...) TIME(__VA_ARGS__; if (i % BATCH == 0) clFinish(queue))
#define ON(workload) if (!strcmp(name, workload)) return

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static void set_arguments(void) {
  CHECK(clSetKernelArg(kernel, 0, sizeof two, &two) || clSetKernelArg(kernel, 1, sizeof x, &x) ||
        clSetKernelArg(kernel, 2, sizeof y, &y));
}

static double run(const char *name) {
  U references;
  ON("query") TIME(clGetMemObjectInfo(x, REFERENCE_COUNT, sizeof references, &references, NULL));
  ON("set_buffer") TIME(clSetKernelArg(kernel, 1, sizeof x, &x));
  ON("set_scalar") TIME(clSetKernelArg(kernel, 0, sizeof two, &two));
  ON("launch") BATCHED(LAUNCH());
  ON("call_wrapped") BATCHED(set_arguments(); LAUNCH());
  ON("call_plain") run("call_wrapped");
  ON("round_trip") TIME(COMMAND(clEnqueueWriteBuffer, x, 0, 0, SMALL, small_host); LAUNCH();
                        COMMAND(clEnqueueReadBuffer, y, 1, 0, SMALL, small_host));
  ON("write_large") TIME(COMMAND(clEnqueueWriteBuffer, large, 1, 0, LARGE, large_host));
  ON("write_pinned") TIME(COMMAND(clEnqueueWriteBuffer, large, 1, 0, LARGE, pinned));
  return -1;
}

int main(int argc, char **argv) {
  CHECK(argc != 2);
  H platform, device;
  char name[64], *source = argv[1];
  CHECK(clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, 0xFFFFFFFF, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  H program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  kernel = clCreateKernel(program, "axpy", NULL);
  x = clCreateBuffer(context, 0, SMALL, NULL, NULL);
  y = clCreateBuffer(context, 0, SMALL, NULL, NULL);
  large = clCreateBuffer(context, 0, LARGE, NULL, NULL);
  large_host = memset(malloc(LARGE), 1, LARGE);
  pinned = clEnqueueMapBuffer(queue, clCreateBuffer(context, ALLOC_HOST_PTR, LARGE, NULL, NULL), 1, 3, 0, LARGE, 0, NULL, NULL, NULL);
  memset(pinned, 1, LARGE);
  COMMAND(clEnqueueWriteBuffer, x, 1, 0, SMALL, small_host);
  COMMAND(clEnqueueWriteBuffer, y, 1, 0, SMALL, small_host);
  set_arguments();
  while (scanf("%63s %ld", name, &count) == 2) {
    double time = run(name);
    time < 0 ? puts("-") : printf("%f\n", time);
    fflush(stdout);
  }
}
