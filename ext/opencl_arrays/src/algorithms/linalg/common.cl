// Comes before each template of this folder.
//
// Needs: T, which is float or double.

#pragma OPENCL FP_CONTRACT ON

// The parameters of a matrix, and one of its elements.
#define MATRIX(name) global T *name, long name##_offset, long name##_row, long name##_column
#define AT(name, i, j) name[name##_offset + (long)(i) * name##_row + (long)(j) * name##_column]

// A computation's status is the least number that any kernel reports, so that a cause wins over its effects. Between
// these two lie the steps of Cholesky's factorisation, counted from 1.
#define NOT_FINITE 0
#define SINGULAR (INT_MAX - 1)
