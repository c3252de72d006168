# shellcheck shell=bash
# Sourced before each lit test, with the path of the test's own folder.

# Keeps lit's trace of commands out of the error output that tests look at.
exec 9>&2
BASH_XTRACEFD=9

rm -rf "$1"
mkdir -p "$1"
cd "$1" || exit
export HOME=$PWD OPTSCHED_RUNTIME_DIR=$PWD/run
trap 'optsched serve --stop >/dev/null 2>&1 || true' EXIT

KERNELS=$INPUTS/kernels.c
# shellcheck disable=SC2034
{
  A64="--target=aarch64-linux-gnu -mcpu=cortex-a55"
  RV64="--target=riscv64-linux-gnu -mcpu=sifive-u74"
  HIP="--cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc"
  VERIFY="-mllvm -verify-machineinstrs"
}

stock() { clang -O3 "$@"; }

# Leading KEY=VALUE arguments become settings. The stats of this compile alone go to ./stats.
ours() {
  local flags=(-mllvm -optsched-set=DEVICE=CPU -mllvm -optsched-set=STATS_FILE=stats)
  while [[ $1 =~ ^[A-Z0-9_]+= ]]; do
    flags+=(-mllvm "-optsched-set=$1")
    shift
  done
  rm -f stats
  timeout 120 env "LD_PRELOAD=${PRELOAD-}" \
    clang -O3 "-fplugin=$PLUGIN" -mllvm -misched=optsched "${flags[@]}" "$@"
}

# Like `ours`, but each scout or trial runs to its end first, and gets a line in ./forks.
in_turn() {
  rm -f forks
  FAKE_FORK_LOG=$PWD/forks PRELOAD="$BUILD/lib/FakeFork.so ${PRELOAD-}" ours "$@"
}

ours_llc() {
  rm -f stats
  llc -load "$PLUGIN" -misched=optsched -optsched-set=DEVICE=CPU \
    -optsched-set=STATS_FILE=stats "$@"
}

# The command must fail in the ordinary way: a crash has another status.
fails() {
  local status=0
  "$@" || status=$?
  test "$status" = 1
}

# Prints whether the jq condition $2 holds for each record of type $1 in ./stats that meets $3.
# It does not hold where a field that it names is absent: to jq, `null <= null` and `null != true`.
verdicts() {
  jq --arg condition "$2" "select(.type == \"$1\" and (${3-true})) | . as \$record |
    all(\$condition | scan(\"(?<![a-z0-9_])[.]([a-z_]+)\"); \$record[.[0]] != null) and ($2)" stats
}

some() { verdicts "$@" | jq -se any >/dev/null; }
every() { verdicts "$@" | jq -se 'length > 0 and all' >/dev/null; }

# Prints the jq expression $2 for each record of type $1. It must be there.
field() {
  jq -s "map(select(.type == \"$1\") | $2) |
    if length > 0 and all(. != null) then .[] else error(\"absent\") end" stats
}

applied() { some function ".function == \"$1\" and .outcome == \"applied\""; }

spills() { grep -cE '(Spill|Reload)$' "$1"; }

# Links an object or assembly made from kernels.c and checks what it computes.
computes_correctly() { clang "$1" "$INPUTS/run_kernels.c" -o kernels && ./kernels; }

# The assembly $1 must print what stock makes of the other arguments.
runs_like_stock() {
  stock -mavx2 "${@:2}" -o expected && ./expected >expected.txt && test -s expected.txt &&
    clang "$1" -o actual && ./actual | diff expected.txt -
}

# The arguments hold -S.
ignores_debug_info() {
  ours "$@" -o plain.s && ours "$@" -g -o debug.s &&
    diff <(grep -P '^\t[a-z]' plain.s) <(grep -P '^\t[a-z]' debug.s)
}

# A program must print what it does without the plugin, under several random orders.
survives_random_orders() {
  stock "$@" -o expected && ./expected >expected.txt && test -s expected.txt || return
  for seed in 1 2 3 4; do
    ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed -mllvm -verify-machineinstrs "$@" -o actual &&
      some region '.outcome == "applied" and .size > 3' &&
      ./actual | diff expected.txt - || return
  done
}

# Compiles kernels.c with the given settings. It must work, with one warning that holds $1.
warns_once() {
  ours "${@:2}" -Werror -c "$KERNELS" -o kernels.o 2>warnings &&
    cat warnings && test "$(wc -l <warnings)" = 1 &&
    grep -q "^optsched: warning: .*$1" warnings && computes_correctly kernels.o
}

# Waits up to a minute for a command to succeed.
eventually() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.1
  done
  return 1
}

server_says() { optsched serve --status | grep "$1"; }
server_pid() { server_says '^pid' | cut -d' ' -f2; }

# An orphan stays a zombie where nothing reaps it.
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# Makes the fake driver the only OpenCL platform.
use_fake_icd() {
  mkdir -p vendors
  echo "$BUILD/lib/FakeIcd.so" >vendors/fake.icd
  export OCL_ICD_VENDORS=$PWD/vendors
}

# `optsched doctor` must report the finding $1, mention $2 in it, and give a remedy.
doctor_finds() {
  optsched doctor --json --clang "clang-$LLVM" "${@:3}" >doctor.json || test $? = 1
  jq -e --arg id "$1" --arg text "$2" \
    'any(.findings[]; .id == $id and (.text | contains($text)) and
                      (.severity == "ok" or .remedy != ""))' doctor.json || ! cat doctor.json
}

# Runs `optsched tune` or `compare` on planted.c. The options follow the command's name.
on_planted() {
  stock -c "$INPUTS/planted.c" -o planted.o
  optsched "$1" --set DEVICE=CPU --set EFFORT=FAST "${@:2}" --entry workload -- clang -O3 \
    "-DSTOCK_SIZE=$(llvm-size -A planted.o | awk '/^measured/ { print $2 }')" "$INPUTS/planted.c"
}

# Fills the folder with a project whose "time" is the number of stack accesses in its program.
make_project() {
  cp "$KERNELS" "$INPUTS/run_kernels.c" "$INPUTS"/project/* .
}

# Makes optsched.tuned for kernels.c, at once: the measure is a count, and the budget is one round.
# Under REPLAY, the code that an entry must beat is stock's.
tune_kernels() {
  optsched tune --set DEVICE=CPU --set EFFORT=REPLAY --llvm "$LLVM" --budget 0 \
    --function multiply --function transform --run 'sh measure.sh program' --metric 'cost (\d+)' "$@"
}

LIMBS="-Xclang -fexperimental-max-bitint-width=512 $INPUTS/limbs.c"
# shellcheck disable=SC2034
ADX="-march=x86-64-v3 -madx"

# Compiles limbs.c to limbs.s, with the arguments of `ours`. No form may fail its proof.
with_limbs() {
  # shellcheck disable=SC2086
  ours EFFORT=FAST "$@" $VERIFY -Rpass-missed=optsched -S $LIMBS 2>remarks &&
    ! grep -E 'dropped the form|warning' remarks
}

# Runs limbs.s under the emulator $2, and compares with GMP on limbs of $1 bits. The rest are flags.
agrees_with_gmp() {
  local bits=$1 emulator=$2
  shift 2
  test -e "gmp$bits" || clang -DGMP "-DLIMB_BITS=$bits" "$INPUTS/run_limbs.c" -lgmp -o "gmp$bits"
  clang -O1 -static -fuse-ld=lld "$@" limbs.s "$INPUTS/run_limbs.c" -o limbs &&
    "$emulator" ./limbs >actual && "./gmp$bits" | diff - actual
}

has_form() { some function ".function == \"$1\" and .form == \"$2\""; }

M55="--target=thumbv8.1m.main-linux-gnueabihf -mcpu=cortex-m55 -fno-builtin -fno-exceptions"

# Runs the assembly or object $1 on an emulated board, since qemu-user has no working Cortex-M55.
on_cortex_m55() {
  # shellcheck disable=SC2086
  clang $M55 -nostdlib -static -fuse-ld=lld -T "$INPUTS/cortex_m55.ld" "$1" "$INPUTS/cortex_m55.s" \
    "$(clang --target=arm-linux-gnueabihf -print-libgcc-file-name)" -o board &&
    timeout 60 qemu-system-arm -M mps3-an547 -display none -semihosting -kernel board 2>&1
}

# Writes loops.cpp, the campaign's program of counted loops for the seed $1.
write_loops() {
  PYTHONPATH=$ROOT/test python3 -Bc "from campaign import loops; print(loops.program($1))" >loops.cpp
}
