// An OpenCL library for LIBOPENCL_SO that passes everything to the real loader, but describes and limits its devices
// as a laptop's GPU would be. It is for tests of the arrays on PoCL. pretend.rb builds it.
//
// PRETEND holds words, separated by commas:
//   gpu            the device's type is GPU
//   v12            platform and device say OpenCL 1.2
//   nodoubles      no cl_khr_fp64, and a source that uses `double` does not build
//   ftz            no CL_FP_DENORM, and programs are built with -cl-denorms-are-zero
//   onespace       build options with two spaces in a row are refused, as by Apple's driver
//   fail=N         the Nth launch does not run, and its event ends with CL_OUT_OF_RESOURCES, as after a watchdog
//   group=N        CL_DEVICE_MAX_WORK_GROUP_SIZE
//   width=N        CL_DEVICE_MAX_WORK_ITEM_SIZES, in each dimension
//   kernelgroup=N  CL_KERNEL_WORK_GROUP_SIZE of every kernel
//   local=N        CL_DEVICE_LOCAL_MEM_SIZE
//   parameters=N   CL_DEVICE_MAX_PARAMETER_SIZE
//   units=N        CL_DEVICE_MAX_COMPUTE_UNITS
// Launches beyond group, width or kernelgroup are refused, as the specification says.
// PRETEND_SOURCES names a folder that gets each program's source.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

// 0 if the word is absent, its number if it has one, else 1.
static size_t setting(const char *word) {
  size_t length = strlen(word);
  for (const char *at = getenv("PRETEND"); at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
    if (strncmp(at, word, length)) continue;
    if (at[length] == '=') return strtoul(at + length + 1, NULL, 10);
    if (at[length] == ',' || !at[length]) return 1;
  }
  return 0;
}

static void overwrite(char *text, const char *old, const char *with) {
  for (char *at; (at = strstr(text, old));) memcpy(at, with, strlen(old));
}

#define REPLACE(type, word) if (setting(word)) *(type *)value = setting(word)

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *used) {
  cl_int status = REAL(clGetPlatformInfo)(platform, name, size, value, used);
  if (!status && value && name == CL_PLATFORM_VERSION && setting("v12")) memcpy(value, "OpenCL 1.2", 10);
  if (!status && value && name == CL_PLATFORM_EXTENSIONS && setting("nodoubles")) overwrite(value, "cl_khr_fp64", "cl_not_here");
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *used) {
  cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, used);
  if (status || !value) return status;
  switch (name) {
    case CL_DEVICE_TYPE: if (setting("gpu")) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU; break;
    case CL_DEVICE_VERSION: if (setting("v12")) memcpy(value, "OpenCL 1.2", 10); break;
    case CL_DEVICE_EXTENSIONS: if (setting("nodoubles")) overwrite(value, "cl_khr_fp64", "cl_not_here"); break;
    case CL_DEVICE_DOUBLE_FP_CONFIG: if (setting("nodoubles")) *(cl_device_fp_config *)value = 0; break;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      if (setting("ftz")) *(cl_device_fp_config *)value &= ~CL_FP_DENORM;
      break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: REPLACE(size_t, "group"); break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      for (int i = 0; i < 3 && setting("width"); i++) ((size_t *)value)[i] = setting("width");
      break;
    case CL_DEVICE_LOCAL_MEM_SIZE: REPLACE(cl_ulong, "local"); break;
    case CL_DEVICE_MAX_PARAMETER_SIZE: REPLACE(size_t, "parameters"); break;
    case CL_DEVICE_MAX_COMPUTE_UNITS: REPLACE(cl_uint, "units"); break;
  }
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                                void *value, size_t *used) {
  cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, used);
  if (!status && value && name == CL_KERNEL_WORK_GROUP_SIZE) {
    REPLACE(size_t, "group");
    REPLACE(size_t, "kernelgroup");
  }
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **parts, const size_t *lengths,
                                     cl_int *status) {
  static int programs;
  char *text, *path;
  size_t size;
  FILE *all = open_memstream(&text, &size);
  for (cl_uint i = 0; i < count; i++) fwrite(parts[i], 1, lengths && lengths[i] ? lengths[i] : strlen(parts[i]), all);
  fclose(all);
  if (getenv("PRETEND_SOURCES") && asprintf(&path, "%s/%d-%03d.cl", getenv("PRETEND_SOURCES"), getpid(), programs++) > 0) {
    FILE *file = fopen(path, "w");
    if (file) fputs(text, file), fclose(file);
    free(path);
  }
  // The gem declares PoCL's built-in functions itself, those of doubles too, and ends that header with this line.
  const char *header_end = strstr(text, "#line 1\n");
  const char *body = header_end ? header_end : text;
  char *header = strndup(text, body - text);
  const char *pieces[] = {header, setting("nodoubles") ? "#define double this device has no doubles\n#line 1\n" : "", body};
  cl_program program = REAL(clCreateProgramWithSource)(context, 3, pieces, NULL, status);
  free(header);
  free(text);
  return program;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
  char *all;
  if (setting("onespace") && options && strstr(options, "  ")) return CL_INVALID_BUILD_OPTIONS;
  if (asprintf(&all, "%s%s", options ? options : "", setting("ftz") ? " -cl-denorms-are-zero" : "") < 0) abort();
  cl_int status = REAL(clBuildProgram)(program, count, devices, all, notify, data);
  free(all);
  return status;
}

static cl_event failed;

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value, size_t *used) {
  cl_int status = REAL(clGetEventInfo)(event, name, size, value, used);
  if (!status && value && event == failed && name == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value == CL_COMPLETE)
    *(cl_int *)value = CL_OUT_OF_RESOURCES;
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *events,
                              cl_event *event) {
  size_t items = 1, max_items = setting("kernelgroup") ?: setting("group");
  for (cl_uint i = 0; local && i < dimensions; i++) {
    if (setting("width") && local[i] > setting("width")) return CL_INVALID_WORK_ITEM_SIZE;
    items *= local[i];
  }
  if (max_items && items > max_items) return CL_INVALID_WORK_GROUP_SIZE;
  static size_t launches;
  if (++launches == setting("fail") && event) {
    cl_int status = REAL(clEnqueueMarkerWithWaitList)(queue, count, events, event);
    if (!status) REAL(clRetainEvent)(failed = *event);
    return status;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, events, event);
}
