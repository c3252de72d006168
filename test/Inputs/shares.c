// A small function that is called in a loop.

__attribute__((noinline)) static float step(float X) { return (X * X) + 1; }

__attribute__((noinline)) float kernel(const float *In) {
  float Sum = 0;
  for (int I = 0; I < 16; ++I)
    Sum += In[I] / In[I + 16]; // </script><img src=x>
  return step(Sum);
}

float drive(const float *In, int Rows, int Columns) {
  float Sum = 0;
  for (int Row = 0; Row < Rows; ++Row)
    for (int Column = 0; Column < Columns; ++Column)
      Sum += kernel(In + Row + Column);
  return Sum;
}
