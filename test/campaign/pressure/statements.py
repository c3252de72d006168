"""The statements of a generated function, by feature.

Each is a template. {w}, {l}, {f}, {d}, {x} and {v} stand for a variable of a kind, picked anew at
each place. {cell} is a small index, {k} a constant and {r} a shift. None has undefined behaviour,
and floating-point values stay finite, so that any right compile gives the same bits.
"""

BASIC = (
    "{w} = {w} + {w};",
    "{w} ^= {w} - {w};",
    "{w} += {w} * {w};",
    "{w} = __builtin_rotateleft32({w} ^ {w}, {r}) + {w};",
    "{w} += ({w} >> {r}) ^ {k};",
    "{w} ^= {w} << ({w} & 31);",
    "{w} += {w} < {w} ? {w} : {w};",
    "{w} += In[{cell}];",
    "Out[{cell}] ^= {w};",
)

FEATURES = {
    "wide integers": (
        "{l} += Long({w}) * {w};",
        "{l} ^= {l} * {l} + {l};",
        "{l} += __builtin_rotateleft64({l}, {r});",
        "{w} += {l} >> {r};",
        "{w} += {w} / ({w} | 1);",
    ),
    "carry chains": (
        "{{ Word C = 0; " + "{w} ^= __builtin_addc({w}, {w}, C, &C); " * 4 + "{w} += C; }}",
        "{{ Long C = 0; " + "{l} ^= __builtin_subcll({l}, {l}, C, &C); " * 3 + "{w} += C; }}",
        "{{ Long P; {w} += __builtin_add_overflow({l}, {l}, &P); {l} ^= P; }}",
    ),
    "accumulations": (
        "{{ Word S = {w}; " + "S += {w} * In[{cell}]; " * 7 + "{w} = S; }}",
        "{w} = " + "({w} >> {r}) ^ " * 6 + "{w};",
        "{v} = " + "({v} >> {r}) + " * 5 + "{v};",
        # These sums are exact in any order.
        '{{ _Pragma("clang fp reassociate(on)") float S = {w} & 255; '
        + "S += float({w} & 255) * float(In[{cell}] & 255); " * 6
        + "{w} += Word(S); }}",
    ),
    "cheap values": (
        "{{ const Word Base = {w}; " + "{w} = Base + {k}; " * 4 + "}}",
        "{w} = In[{cell}]; {w} ^= {w};",
    ),
    "floating point": (
        "{f} = {f} * 0.3f + {f} * 0.6f;",
        "{d} = ({d} - {d}) * 0.45 + {f} * 0.05;",
        "{d} = {d} / (1 + {d} * {d});",
        "{f} = {f} < {f} ? {f} : float({w} & 1023) / 7;",
        "{w} += __builtin_bit_cast(Word, {f});",
    ),
    "x87": (
        "{x} = ({x} + {x}) / 3 + {d} / 4;",
        "{x} = {x} * 0.7L - {x} * 0.2L;",
        "{d} = {x} / 2;",
    ),
    "vectors": (
        "{v} += {v} ^ {v};",
        "{v} ^= {v} * {v} + {w};",
        "{v} += ({v} << {r}) | ({v} >> {r});",
        "{v} -= load<Vector>(In + {cell});",
        "store(First + {cell}, {v});",
        "{v} ^= load<Vector>(Second + {cell});",
        "{v} += __builtin_shufflevector({v}, {v}, {lanes});",
        "{w} += {v}[{r} % 4];",
    ),
    "masks": (
        "{v} += {v} < {v} ? {v} : {v};",
        "{{ const auto M = {v} > {v}, N = ({v} & 4) == 0; "
        "{v} ^= M & N ? {v} : {v}; {v} += M | N ? {v} : {v}; }}",
    ),
    "aliasing": (
        "First[{cell}] += {w};",
        "Second[{cell}] = {w};",
        "{w} += First[{cell}] ^ Second[{cell}];",
        "Second[{w} % 16] ^= {w};",
        "{w} -= First[{w} % 16];",
        "((Byte *)First)[{cell}] = {w};",
        "Local[{w} % 8] += {w}; {w} ^= Local[{r} % 8];",
    ),
    "inline assembly": (
        "{w} += addInAssembly({w}, {w});",
        'asm("" : "+r"({w}));',
        'asm volatile("" ::: "memory");',
        'asm("" : "+m"(First[{cell}]));',
    ),
    "atomics": (
        "{w} += __atomic_fetch_add(&Counter, {w}, __ATOMIC_RELAXED);",
        "{w} ^= __atomic_exchange_n(First + {cell}, {w}, __ATOMIC_SEQ_CST);",
        "{w} += __atomic_load_n(Second + {cell}, __ATOMIC_ACQUIRE);",
        "{{ Word E = First[1]; {w} += __atomic_compare_exchange_n(Second, &E, {w}, 0, 5, 5); }}",
        "Port = {w}; {w} += Port;",
    ),
    "calls": ("{w} += mix({w}, {w});", "{w} ^= scribble({w});", "{d} = halve({d}, {f});"),
    "exceptions": ("try {{ throwIfOdd({w}); {w} += {w}; }} catch (Word E) {{ {w} ^= E + {w}; }}",),
    "setjmp": ("if (!setjmp(Landing)) jumpIfOdd({w}); else {w} += {w};",),
    "strict floating point": (
        "fesetround({w} & 1 ? FE_UPWARD : FE_TOWARDZERO);",
        "{w} += takeExceptions();",
        *("{f} = ({f} + {f}) / 2.1f;", "{d} = {d} / 3 + {f} / 7;") * 6,
    ),
}

# These end a region or forbid most moves, so they are picked less often.
BARRIERS = ("inline assembly", "atomics", "calls", "exceptions", "setjmp")
