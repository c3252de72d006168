// Only the last turn's result is read, so no other turn may leave one behind.
// RUN: for seed in 1 2 3 4 5 6; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES TEST_FORM=pipelined RANDOM_SEED=$seed -mllvm -print-after=livevars -S %s 2>code && \
// RUN:   has_form last pipelined && has_form carried pipelined && fails grep 'dead %%[0-9]' code || exit; done

unsigned last(unsigned *restrict Out, const unsigned *In, long Count) {
  unsigned Before = 0;
  unsigned Latest = 1;
#pragma clang loop unroll(disable) vectorize(disable)
  for (long I = 0; I < Count; ++I) {
    Before = Latest;
    Out[I] = Latest * In[I];
    Latest = In[I] * In[I] + 441;
  }
  return Before;
}

// Here that result comes from a load and from a carry.
unsigned carried(unsigned *restrict Out, const unsigned *In,
                 const unsigned *More, long Count) {
  unsigned Before = 0;
  unsigned Latest = 1;
#pragma clang loop unroll(disable) vectorize(disable)
  for (long I = 0; I < Count; ++I) {
    Before = Latest;
    Out[I] = Latest * In[I];
    const unsigned Sum = In[I] + 441;
    Latest = Sum * Sum + More[I] + (Sum < 441);
  }
  return Before;
}
