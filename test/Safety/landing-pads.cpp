// LLVM's late sinking may overwrite an exception in its landing pad, so a
// function that has one skips that pass if it is changed.
// RUN: sunk() { ours "$@" -mllvm -opt-bisect-limit=-1 -c %s 2>&1 | \
// RUN:   grep -iE 'postra.machine.sink' | grep -o 'catching\|plain' | xargs; }
// RUN: test "$(sunk TEST_RANDOM_ORDERS=YES)" = plain && applied catching && applied plain
// RUN: test "$(sunk USE_OPT_SCHED=NO)" = "plain catching"

void consume(unsigned);

static unsigned mixed(const unsigned *In) {
  return (In[0] * In[1] ^ In[2] * In[3]) + (In[4] * In[5] ^ In[6] * In[7]);
}

extern "C" void plain(const unsigned *In) { consume(mixed(In)); }

extern "C" unsigned catching(const unsigned *In) {
  try {
    consume(mixed(In));
    return 0;
  } catch (const unsigned Code) {
    return Code;
  }
}
