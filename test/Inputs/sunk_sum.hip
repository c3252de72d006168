extern "C" __attribute__((global, amdgpu_flat_work_group_size(64, 256))) void
total(const unsigned *Terms, unsigned *Result, unsigned *Mark, int IsWanted) {
  const unsigned Lane = __builtin_amdgcn_workitem_id_x();
  unsigned Sum = 1;
#pragma unroll
  for (int I = 0; I < 96; ++I)
    Sum += Terms[I * 9 + Lane];
  Mark[Lane] = 7;
  if (IsWanted)
    Result[Lane] = Sum;
}
