// AMX reads its shapes where it is configured, though no operand there says so.
// RUN: for seed in 1 2 3 4; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed -march=sapphirerapids -c %s $VERIFY && \
// RUN:   every function '.hoisted + .sunk + .recomputed == 0' || exit; done

#include <immintrin.h>

__attribute__((target("amx-int8,avx512f"))) void
copyTiles(char *Data, const short *Shapes, int Turns) {
  __tile1024i Tile = {.row = Shapes[0] + 1, .col = Shapes[1] * 4};
  do {
    __tile_loadd(&Tile, Data, 64);
    __tile_stored(Data += 1024, 64, Tile);
  } while (--Turns);
}
