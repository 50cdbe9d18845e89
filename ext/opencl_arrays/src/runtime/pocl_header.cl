// The types and constants of OpenCL C, in place of Clang's header. pocl_header.rs adds the functions.
#ifndef _OPENCL_BASE_H_
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define HEADER_VECTOR(T, N) typedef T T##N __attribute__((ext_vector_type(N)));
#define HEADER_VECTORS(T) \
  HEADER_VECTOR(T, 2) HEADER_VECTOR(T, 3) HEADER_VECTOR(T, 4) HEADER_VECTOR(T, 8) HEADER_VECTOR(T, 16)
HEADER_VECTORS(char) HEADER_VECTORS(uchar) HEADER_VECTORS(short) HEADER_VECTORS(ushort)
HEADER_VECTORS(int) HEADER_VECTORS(uint) HEADER_VECTORS(long) HEADER_VECTORS(ulong)
HEADER_VECTORS(float) HEADER_VECTORS(double)

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL

#define INFINITY (__builtin_inff())
#define NAN __builtin_astype(INT_MAX, float)
#define MAXFLOAT __FLT_MAX__
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__

#undef CLK_LOCAL_MEM_FENCE
#undef CLK_GLOBAL_MEM_FENCE
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#endif
