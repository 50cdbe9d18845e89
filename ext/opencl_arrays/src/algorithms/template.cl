// Comes before each template. GROUP is the size of the work-groups.
//
// No function is `static`: PoCL 3.1 crashes on a static one that takes local memory.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLLED _Pragma("unroll") for
#define ROLLED _Pragma("unroll 1") for
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

// Some drivers compute get_global_id in 32 bits.
#define WORK_ITEM ((ulong)get_group_id(0) * GROUP + get_local_id(0))

