// RUN: ours DUMP_DDGS=YES DDG_DUMP_PATH=ddgs -c %s
// RUN: FileCheck %s <ddgs/twice.0.ddg
// CHECK:      dag 7 "x86-64"
// CHECK:      dag_id twice:0
// CHECK:      node 2 "MOV32rm" "MOV32rm"
// CHECK:      node 5 "artificial" "__optsched_entry"
// CHECK:      dep 2 3 "data" 5

// RUN: ours ACO_TRACE=YES 'ACO_DBG_REGIONS=multiply:0|' ACO_DBG_REGIONS_OUT_PATH=dots \
// RUN:   -c $KERNELS 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: grep -q -- '->' dots/multiply:0@initial.dot
// RUN: fails cmp -s dots/multiply:0@initial.dot dots/multiply:0@iteration1.dot
// TRACE:      ACO multiply:0 window {{.*}} iteration 1 best cost
// TRACE-NEXT:   cost {{[0-9]+}} order {{[0-9]+}}
// TRACE-NEXT:   pheromone

void twice(const int *In, int *Out) { *Out = *In * *In; }
