// A driver that runs nothing. It logs each call with its arguments, counts references, gives scripted answers and
// fails on request. Every argument of the OpenCL API is an integer or a pointer, so one signature serves all.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t W;
typedef struct Object {
  char name[24];
  int references, type;
  W size;
  struct Object *platform, *parent, *context;
  void (*destructor)(W, W);
  W data;
} Object;

#define ALL "cl_khr_gl_sharing cl_khr_gl_event cl_ext_device_fission cl_khr_terminate_context cl_khr_subgroups " \
  "cl_khr_priority_hints cl_khr_throttle_hints cl_khr_mipmap_image cl_intel_accelerator cl_khr_command_buffer " \
  "cl_intel_unified_shared_memory"
static const char *PLATFORMS[][2] = {{"OpenCL 3.1 full", ALL}, {"OpenCL 2.0 bare", ""}, {"OpenCL 1.1 old", ALL},
                                     {"OpenCL 1.0 oldest", ""}, {"OpenCL 3.0 hinting", "cl_khr_suggested_local_work_size"}};
enum { PLATFORM_COUNT = 5, MOST = 1 << 20, INVALID_VALUE = -30, BUFFER = 0x10F0, IMAGE2D = 0x10F1, PIPE = 0x10F7 };

// Objects are never reused, so a call on a released one is noticed.
static Object objects[MOST], platforms[PLATFORM_COUNT], devices[PLATFORM_COUNT];
static struct { void *bytes; W size; } answers[0x5000];
static char journal[1 << 16], failing[64];
static int made, live, misuses, failure, passes, failures;
static size_t length;
static W last_callback[2];

// ---- What the specs call

const char *recorder_take_log(void) { journal[length] = 0; length = 0; return journal; }
int recorder_live(void) { return live; }
int recorder_misuses(void) { return misuses; }
void recorder_answer(int param, void *bytes, W size) {
  free(answers[param].bytes);
  answers[param].bytes = bytes ? memcpy(malloc(size + 1), bytes, size) : NULL;
  answers[param].size = size;
}
// After `after` calls that succeed, `name` (or, for "*", any function but a release) fails `times` times.
void recorder_fail(const char *name, int code, int after, int times) {
  strcpy(failing, name), failure = code, passes = after, failures = times;
}
int recorder_failures_left(void) { return failures; }
void recorder_report(const char *text, void *data, W size) {
  ((void (*)(const char *, void *, W, W))last_callback[0])(text, data, size, last_callback[1]);
}

// ---- The log

static void say(const char *format, ...) {
  va_list values;
  va_start(values, format);
  if (length < sizeof journal - 1024) length += vsnprintf(journal + length, 1024, format, values);
  va_end(values);
}

static void say_handle(W handle) {
  if (handle && ((Object *)handle)->references <= 0) misuses++;
  say("%s", handle ? ((Object *)handle)->name : "NULL");
}

static void say_list(char kind, W list, W count) {
  say("[");
  for (W i = 0; i < count; i++) {
    W item = ((W *)list)[i];
    say(i ? " " : "");
    if (kind == 'l') say_handle(item);
    else if (kind == 'S') say("%s", (char *)item);
    else if (kind == 'A') say("ptr");
    else if (item >= (W)platforms && item < (W)(platforms + PLATFORM_COUNT)) say("platform");
    else say("%ld", item);
  }
  say("]");
}

// One letter for each argument:
//   h handle   n 32 bits   z 64 bits   p pointer   s string   3 three sizes   w one size for each dimension
//   l S A Z Y  handles, strings, addresses, sizes or sync points, counted by the last n
//   P list that ends in 0   Q list that ends in two   b B bytes, sized by the argument before or after
//   v a value sized by the argument before: its bytes, unless they may be an address
//   F image format   D image descriptor   R region   e E the event and the status, which are not logged
static void say_call(const char *name, const char *format, W *a) {
  W count = 0;
  say("%s(", name);
  for (int i = 0; format[i] && !strchr("eE", format[i]); i++) {
    char kind = format[i];
    W value = a[i], *words = (W *)value, n = 0;
    uint32_t *ints = (uint32_t *)value;
    say(i ? ", " : "");
    if (kind == 'v') kind = a[i - 1] == sizeof(W) ? 'p' : 'b';
    if (kind == 'n') say("%d", (int)(count = (uint32_t)value));
    else if (kind == 'z') say("%ld", value);
    else if (kind == 'h' || !value) say_handle(value);
    else if (kind == 'p') say("ptr");
    else if (kind == 's') say("\"%s\"", (char *)value);
    else if (kind == 'Y') say("[%u]", ints[0]);
    else if (kind == 'F') say("{%u %u}", ints[0], ints[1]);
    else if (kind == 'D') say("%u", ints[0]), say_list('Z', value + sizeof(W), 6);
    else if (kind == 'b' || kind == 'B') for (; n < a[kind == 'b' ? i - 1 : i + 1]; n++) say("%02x", ((uint8_t *)value)[n]);
    else {
      if (kind == 'P') while (words[n]) n += 2;
      else if (kind == 'Q') while (words[n] || words[n + 1]) n++;
      say_list(kind, value, kind == '3' ? 3 : kind == 'R' ? 2 : strchr("PQ", kind) ? n : count);
    }
  }
  say(")\n");
}

// ---- Objects

static Object *make(const char *kind, W from) {
  Object *parent = (Object *)from, *object = &objects[made++ % MOST];
  *object = (Object){.references = 1, .platform = parent->platform, .parent = parent, .context = parent->context};
  strcpy(object->name, kind);
  if (!strcmp(kind, "context")) object->context = object;
  live++;
  return object;
}

static W memory(const char *kind, W from, int type, W size) {
  Object *object = make(kind, from);
  object->type = type, object->size = size;
  return (W)object;
}

static int count(W handle, int change) {
  Object *object = (Object *)handle;
  if (object < objects || object >= objects + MOST || (object->references += change)) return 0;
  live--;
  if (object->destructor) object->destructor(handle, object->data);
  return 0;
}

static int on_destruction(W *a) { ((Object *)a[0])->destructor = (void *)a[1], ((Object *)a[0])->data = a[2]; return 0; }
static W allocate(W size) { live++; return (W)calloc(1, size); }
static int deallocate(W address) { live--, free((void *)address); return 0; }

// `out` is the room, the place for the answer, and the place for its size.
static int give(W *out, const void *bytes, W size) {
  if (out[1] && out[0] < size) return INVALID_VALUE;
  if (out[1]) memcpy((void *)out[1], bytes, size);
  if (out[2]) *(W *)out[2] = size;
  return 0;
}

static int info(W handle, uint32_t param, W *out) {
  Object *o = (Object *)handle;
  int index = o ? o->platform - platforms : 0;
#define VALUE(type, value) ({ type answer = (type)(value); give(out, &answer, sizeof answer); })
#define TEXT(text) give(out, text, strlen(text) + 1)
  if (param == 0x1166 || param == 0x4100 || param == 0x4102) return memcpy(*(void **)out[1], "code", 4), 0;
  if (answers[param].bytes) return give(out, answers[param].bytes, answers[param].size);
  switch (param) {
  case 0x0901: case 0x102F: return TEXT(PLATFORMS[index][0]);
  case 0x0904: return TEXT("");
  case 0x1030: return TEXT(PLATFORMS[index][1]);
  case 0x1031: return VALUE(W, o->platform);
  case 0x1081: case 0x1091: case 0x1163: case 0x2006: case 0x2007: case 0x419D: return VALUE(W, &devices[index]);
  case 0x11D4: if (index == 3) return INVALID_VALUE; // fall through
  case 0x1090: case 0x1106: case 0x1151: case 0x1161: case 0x1193: case 0x4092: return VALUE(W, o->context);
  case 0x1047: case 0x1080: case 0x1092: case 0x1105: case 0x1150: case 0x1160: case 0x1192: case 0x11D2: case 0x4057:
  case 0x4091: return VALUE(int, o->references);
  case 0x1042: case 0x4054: case 0x1194: return VALUE(W, o->parent);
  case 0x1100: return VALUE(int, o->type);
  case 0x1102: return VALUE(W, o->size);
  case 0x1107: return VALUE(W, o->parent->type ? o->parent : NULL);
  case 0x11D0: return VALUE(W, o->parent == o->context ? NULL : o->parent);
  default: return INVALID_VALUE;
  }
}

// `out` is the room, the place for the list, and the place for its length.
static int list(W *out, int length, const char *kind, W from) {
  for (int i = 0; out[1] && i < length; i++) ((W *)out[1])[i] = kind ? (W)make(kind, from) : from + i * sizeof(Object);
  if (out[2]) *(uint32_t *)out[2] = length;
  return 0;
}

static W set(W place, W value, size_t size) { memcpy((void *)place, &value, size); return 0; }
static W extension(W name);
static char mapped[1 << 16];
static uint32_t sync_point;

#define NEW(kind) (W)make(kind, a[0])
#define SAME(name, format) X(name, format, 0)
#define INFO(name) X(name, "hn", info(a[0], a[1], a + 2))
#define INFO_OF(name, kind) X(name, "h" kind "n", info(a[0], a[2], a + 3))
#define COUNTED(name) X(clRetain##name, "h", count(a[0], 1)) X(clRelease##name, "h", count(a[0], -1))
#define RECORD(name, format) X(name, format "nY", set(a[strlen(format) + 2], ++sync_point, 4))
#define FUNCTIONS \
  X(clGetPlatformIDs, "", list(a, PLATFORM_COUNT, NULL, (W)platforms)) \
  X(clGetDeviceIDs, "hz", list(a + 2, 1, NULL, (W)&devices[(Object *)a[0] - platforms])) \
  X(clGetExtensionFunctionAddress, "s", extension(a[0])) X(clGetExtensionFunctionAddressForPlatform, "hs", extension(a[1])) \
  INFO(clGetPlatformInfo) INFO(clGetDeviceInfo) INFO(clGetContextInfo) INFO(clGetCommandQueueInfo) \
  INFO(clGetMemObjectInfo) INFO(clGetImageInfo) INFO(clGetPipeInfo) INFO(clGetSamplerInfo) INFO(clGetProgramInfo) \
  INFO(clGetKernelInfo) INFO(clGetEventInfo) INFO(clGetEventProfilingInfo) INFO(clGetGLTextureInfo) \
  INFO(clGetAcceleratorInfoINTEL) INFO_OF(clGetProgramBuildInfo, "h") INFO_OF(clGetKernelWorkGroupInfo, "h") \
  INFO_OF(clGetKernelArgInfo, "n") INFO_OF(clGetMemAllocInfoINTEL, "p") \
  X(clGetKernelSubGroupInfo, "hhnzbz", info(a[0], a[2], a + 5)) X(clGetKernelSubGroupInfoKHR, "hhnzbz", info(a[0], a[2], a + 5)) \
  X(clGetGLContextInfoKHR, "Pn", info(0, a[1], a + 2)) X(clGetGLObjectInfo, "h", set(a[1], 0x2000, 4) | set(a[2], 77, 4)) \
  X(clGetHostTimer, "h", set(a[1], 11, 8)) X(clGetDeviceAndHostTimer, "h", set(a[1], 22, 8) | set(a[2], 33, 8)) \
  X(clGetDeviceGlobalVariablePointerINTEL, "hhs", set(a[3], 12, 8) | set(a[4], (W)mapped, 8)) \
  X(clGetKernelSuggestedLocalWorkSize, "hhnww", set(a[5], 8, 8)) X(clGetKernelSuggestedLocalWorkSizeKHR, "hhnww", set(a[5], 4, 8)) \
  COUNTED(Device) COUNTED(DeviceEXT) COUNTED(Context) COUNTED(CommandQueue) COUNTED(MemObject) COUNTED(Sampler) \
  COUNTED(Program) COUNTED(Kernel) COUNTED(Event) COUNTED(AcceleratorINTEL) COUNTED(CommandBufferKHR) \
  X(clCreateSubDevices, "hQn", list(a + 2, 2, "part", a[0])) X(clCreateSubDevicesEXT, "hQn", list(a + 2, 2, "part", a[0])) \
  X(clCreateContext, "PnlppE", (memcpy(last_callback, a + 3, sizeof last_callback), (W)make("context", *(W *)a[2]))) \
  X(clCreateContextFromType, "PzppE", (W)make("context", a[0] ? ((W *)a[0])[1] : (W)platforms)) \
  X(clCreateCommandQueue, "hhzE", NEW("queue")) X(clCreateCommandQueueWithProperties, "hhPE", NEW("queue")) \
  X(clCreateSampler, "hnnnE", NEW("sampler")) X(clCreateSamplerWithProperties, "hPE", NEW("sampler")) \
  X(clCreateBuffer, "hzzpE", memory("buffer", a[0], BUFFER, a[2])) \
  X(clCreateBufferWithProperties, "hPzzpE", memory("buffer", a[0], BUFFER, a[3])) \
  X(clCreateSubBuffer, "hznRE", memory("buffer", a[0], BUFFER, ((W *)a[3])[1])) \
  X(clCreateImage, "hzFDpE", memory("image", a[0], *(int *)a[3], 256)) \
  X(clCreateImageWithProperties, "hPzFDpE", memory("image", a[0], *(int *)a[4], 256)) \
  X(clCreateImage2D, "hzFzzzpE", memory("image", a[0], IMAGE2D, 256)) \
  X(clCreateImage3D, "hzFzzzzzpE", memory("image", a[0], IMAGE2D + 1, 256)) X(clCreatePipe, "hznnpE", memory("pipe", a[0], PIPE, 64)) \
  X(clCreateFromGLBuffer, "hznE", memory("buffer", a[0], BUFFER, 64)) \
  X(clCreateFromGLRenderbuffer, "hznE", memory("image", a[0], IMAGE2D, 256)) \
  X(clCreateFromGLTexture, "hznnnE", memory("image", a[0], IMAGE2D, 256)) \
  X(clCreateFromGLTexture2D, "hznnnE", memory("image", a[0], IMAGE2D, 256)) \
  X(clCreateFromGLTexture3D, "hznnnE", memory("image", a[0], IMAGE2D + 1, 256)) \
  X(clCreateProgramWithSource, "hnAZE", NEW("program")) X(clCreateProgramWithIL, "hBzE", NEW("program")) \
  X(clCreateProgramWithBinary, "hnlZApE", NEW("program")) X(clCreateProgramWithBuiltInKernels, "hnlsE", NEW("program")) \
  X(clLinkProgram, "hnlsnlppE", NEW("program")) SAME(clBuildProgram, "hnlspp") SAME(clCompileProgram, "hnlsnlSpp") \
  X(clCreateKernel, "hsE", NEW("kernel")) X(clCreateKernelsInProgram, "hn", list(a + 1, 2, "kernel", a[0])) \
  X(clCloneKernel, "hE", (W)make("kernel", (W)((Object *)a[0])->parent)) X(clCreateUserEvent, "hE", NEW("event")) \
  X(clCreateEventFromGLsyncKHR, "hzE", NEW("event")) X(clCreateAcceleratorINTEL, "hnzbE", NEW("accelerator")) \
  X(clSVMAlloc, "hzzn", allocate(a[2])) X(clSVMFree, "hp", deallocate(a[1])) X(clMemFreeINTEL, "hp", deallocate(a[1])) \
  X(clHostMemAllocINTEL, "hPznE", allocate(a[2])) X(clDeviceMemAllocINTEL, "hhPznE", allocate(a[3])) \
  X(clSharedMemAllocINTEL, "hhPznE", allocate(a[3])) \
  X(clSetMemObjectDestructorCallback, "h", on_destruction(a)) X(clSetContextDestructorCallback, "h", on_destruction(a)) \
  X(clSetProgramReleaseCallback, "h", on_destruction(a)) SAME(clSetUserEventStatus, "hn") \
  SAME(clSetKernelArg, "hnzv") SAME(clSetKernelArgSVMPointer, "hnp") SAME(clSetKernelArgMemPointerINTEL, "hnp") \
  SAME(clSetKernelExecInfo, "hnzb") SAME(clSetProgramSpecializationConstant, "hnzb") \
  SAME(clSetDefaultDeviceCommandQueue, "hhh") SAME(clTerminateContextKHR, "h") SAME(clUnloadCompiler, "") \
  SAME(clUnloadPlatformCompiler, "h") SAME(clFlush, "h") SAME(clFinish, "h") SAME(clWaitForEvents, "nl") \
  SAME(clEnqueueMarker, "he") SAME(clEnqueueBarrier, "h") SAME(clEnqueueWaitForEvents, "hnl") \
  SAME(clEnqueueMarkerWithWaitList, "hnle") SAME(clEnqueueBarrierWithWaitList, "hnle") SAME(clEnqueueTask, "hhnle") \
  SAME(clEnqueueNDRangeKernel, "hhnwwwnle") SAME(clEnqueueReadBuffer, "hhnzzpnle") SAME(clEnqueueWriteBuffer, "hhnzzpnle") \
  SAME(clEnqueueReadBufferRect, "hhn333zzzzpnle") SAME(clEnqueueWriteBufferRect, "hhn333zzzzpnle") \
  SAME(clEnqueueCopyBuffer, "hhhzzznle") SAME(clEnqueueCopyBufferRect, "hhh333zzzznle") \
  SAME(clEnqueueReadImage, "hhn33zzpnle") SAME(clEnqueueWriteImage, "hhn33zzpnle") SAME(clEnqueueCopyImage, "hhh333nle") \
  SAME(clEnqueueCopyImageToBuffer, "hhh33znle") SAME(clEnqueueCopyBufferToImage, "hhhz33nle") \
  SAME(clEnqueueFillBuffer, "hhBzzznle") SAME(clEnqueueFillImage, "hhp33nle") SAME(clEnqueueMigrateMemObjects, "hnlznle") \
  X(clEnqueueMapBuffer, "hhnzzznleE", (W)mapped) SAME(clEnqueueUnmapMemObject, "hhpnle") \
  SAME(clEnqueueMapImage, "hhnz33ppnleE") SAME(clEnqueueNativeKernel, "hppznlpnle") \
  SAME(clGetSupportedImageFormats, "hznnpp") SAME(clSetEventCallback, "hnpp") \
  SAME(clEnqueueAcquireGLObjects, "hnlnle") SAME(clEnqueueReleaseGLObjects, "hnlnle") \
  SAME(clEnqueueSVMFree, "hnAppnle") SAME(clEnqueueSVMMemcpy, "hnppznle") SAME(clEnqueueSVMMemFill, "hpBzznle") \
  SAME(clEnqueueSVMMap, "hnzpznle") SAME(clEnqueueSVMUnmap, "hpnle") SAME(clEnqueueSVMMigrateMem, "hnAZznle") \
  SAME(clEnqueueMemcpyINTEL, "hnppznle") SAME(clEnqueueMemFillINTEL, "hpBzznle") \
  SAME(clEnqueueMigrateMemINTEL, "hpzznle") SAME(clEnqueueMemAdviseINTEL, "hpznnle") \
  X(clCreateCommandBufferKHR, "nlPE", (W)make("commands", *(W *)a[1])) SAME(clFinalizeCommandBufferKHR, "h") \
  RECORD(clCommandNDRangeKernelKHR, "hhPhnwww") RECORD(clCommandCopyBufferKHR, "hhPhhzzz") \
  X(clEnqueueCommandBufferKHR, "nlhnl", set(a[5], (W)make("event", a[2]), 8)) \
  X(clCreateFromEGLImageKHR, "hzzzPE", memory("image", a[0], IMAGE2D, 256)) X(clCreateEventFromEGLSyncKHR, "hzzE", NEW("event")) \
  SAME(clEnqueueAcquireEGLObjectsKHR, "hnlnle") SAME(clEnqueueReleaseEGLObjectsKHR, "hnlnle") \
  D3D(D3D10) D3D(D3D11) SAME(clGetDeviceIDsFromDX9MediaAdapterKHR, "hnppnnpp") \
  X(clCreateFromDX9MediaSurfaceKHR, "hznznE", memory("image", a[0], IMAGE2D, 256)) \
  SAME(clEnqueueAcquireDX9MediaSurfacesKHR, "hnlnle") SAME(clEnqueueReleaseDX9MediaSurfacesKHR, "hnlnle")
#define D3D(version) SAME(clGetDeviceIDsFrom##version##KHR, "hnznnpp") \
  X(clCreateFrom##version##BufferKHR, "hzzE", memory("buffer", a[0], BUFFER, 64)) \
  X(clCreateFrom##version##Texture2DKHR, "hzznE", memory("image", a[0], IMAGE2D, 256)) \
  X(clCreateFrom##version##Texture3DKHR, "hzznE", memory("image", a[0], IMAGE2D + 1, 256)) \
  SAME(clEnqueueAcquire##version##ObjectsKHR, "hnlnle") SAME(clEnqueueRelease##version##ObjectsKHR, "hnlnle")

// Logs a call, and either fails it (giving 1) or fills in its event and status.
static int enter(const char *name, const char *format, W *a, W *result) {
  char *event = strchr(format, 'e'), *status = strchr(format, 'E');
  int gives_back = strstr(name, "clRelease") || strstr(name, "Free");
  int fails = failures && (!strcmp(failing, name) || (failing[0] == '*' && !gives_back)) && passes-- <= 0;
  say_call(name, format, a);
  failures -= fails;
  if (status && a[status - format]) set(a[status - format], fails ? failure : 0, 4);
  if (event && a[event - format] && !fails) set(a[event - format], NEW("event"), 8);
  *result = status || strstr(name, "SVMAlloc") || strstr(name, "Address") ? 0 : failure;
  return fails;
}

#define X(name, format, body) \
  W name(W a0, W a1, W a2, W a3, W a4, W a5, W a6, W a7, W a8, W a9, W a10, W a11, W a12, W a13) { \
    W a[] = {a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13}, result; \
    return enter(#name, format, a, &result) ? result : (W)(body); \
  }
FUNCTIONS
#undef X

static W extension(W wanted) {
#define X(name, format, body) if (!strcmp((char *)wanted, #name)) return (W)name;
  FUNCTIONS
  return 0;
}

__attribute__((constructor)) static void start(void) {
  for (int i = 0; i < PLATFORM_COUNT; i++) {
    platforms[i] = (Object){"platform", 1, .platform = &platforms[i]};
    devices[i] = (Object){"device", 1, .platform = &platforms[i]};
  }
}
