// Small functions, each with another limit.

void scale(float *Out, const float *In, const float *Gain, int Count,
           float *Sum) {
  for (int I = 0; I < Count; ++I) {
    Out[I] = In[I] * *Gain;
    *Sum += In[I];
  }
}

float dot(const float *A, const float *B, int Count) {
  float Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += A[I] * B[I];
  return Sum;
}

void divide(float *Out, const float *A, const float *B) {
  for (int I = 0; I < 8; ++I)
    Out[I] = A[I] / B[I];
}

/// LLVM vectorises it behind a test of its pointers.
void negate(float *Out, const float *In, int Count) {
  for (int I = 0; I < Count; ++I)
    Out[I] = -In[I];
}
