// Exits with 0 if kernels.c computes what plain loops do.
typedef unsigned long Word;

void multiply(Word *Out, const Word *A, const Word *B);
void transform(double *Out, const double *A, const double *B);

int main(void) {
  Word Words[12];
  Word Product[11];
  double Matrices[72];
  double Transformed[36];
  for (int I = 0; I < 72; ++I) {
    Words[I % 12] = 0x9e3779b97f4a7c15UL * (I + 1);
    Matrices[I] = I * I % 17;
  }
  multiply(Product, Words, Words + 6);
  transform(Transformed, Matrices, Matrices + 36);

  int Wrong = 0;
  for (int Column = 0; Column < 11; ++Column) {
    unsigned __int128 Sum = 0;
    for (int I = 0; I < 36; ++I)
      if (I / 6 + I % 6 == Column)
        Sum += (unsigned __int128)Words[I / 6] * Words[6 + I % 6];
    Wrong |= Product[Column] != ((Word)Sum ^ (Word)(Sum >> 64));
  }
  for (int I = 0; I < 36; ++I) {
    for (int K = 0; K < 6; ++K)
      Transformed[I] -= Matrices[I / 6 * 6 + K] * Matrices[36 + K * 6 + I % 6];
    Wrong |= Transformed[I] != 0;
  }
  return Wrong;
}
