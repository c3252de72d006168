"""Arithmetic whose order matters, as LLVM IR."""


class Body:
    """A function's instructions. Reads come from %in and writes go to %out."""

    def __init__(self, dice, gpu):
        self.dice = dice
        self.real = "float" if gpu else "double"
        self.pointer = "ptr addrspace(1)" if gpu else "ptr"
        self.source, self.sink = "%in", "%out"
        self.block = "entry"
        self.lines = ["entry:"]

    def do(self, instruction):
        self.lines.append(f"  {instruction}")

    def value(self, instruction):
        name = f"%v{len(self.lines)}"
        self.do(f"{name} = {instruction}")
        return name

    def label(self, name):
        self.lines.append(f"{name}:")
        self.block = name

    def address(self, base, index):
        return self.value(f"getelementptr inbounds {self.real}, {self.pointer} {base}, i32 {index}")

    def load(self, *, volatile=False):
        address = self.address(self.source, self.dice.randrange(250))
        return self.value(f"load {'volatile ' * volatile}{self.real}, {self.pointer} {address}")

    def store(self, value, index, *, volatile=False):
        address = self.address(self.sink, index)
        self.do(f"store {'volatile ' * volatile}{self.real} {value}, {self.pointer} {address}")

    def combine(self, operation, left, right):
        return self.value(f"{operation} contract {self.real} {left}, {right}")

    def multiply_add(self, left, right, addend):
        return self.combine("fadd", self.combine("fmul", left, right), addend)

    def total(self, values):
        result = values[0]
        for value in values[1:]:
            result = self.combine("fadd", result, value)
        return result


def mixing(body, width):
    """Few live values and many loads, so that hiding latency takes more registers."""
    values = [body.load() for _ in range(width)]
    for _ in range(body.dice.randint(width + 8, 3 * width + 8)):
        left, right = body.dice.choices(values, k=2)
        values[body.dice.randrange(width)] = body.multiply_add(left, right, body.load())
    return body.total(values)


def updating(body, width):
    """Updates a few values in place. An in-order core wants temporaries to fill the stalls."""
    values = [body.load() for _ in range(width)]
    for _ in range(body.dice.randint(14, 28)):
        inner, outer = body.dice.choices(["fadd", "fmul", "fsub"], k=2)
        operand = body.load() if body.dice.random() < 0.5 else body.dice.choice(values)
        change = body.combine(inner, body.dice.choice(values), operand)
        which = body.dice.randrange(width)
        values[which] = body.combine(outer, values[which], change)
    return body.total(values)


def streaming(body, length):
    """Two serial chains, fed by loads that could all be hoisted."""
    chains, recent = [body.load(), body.load()], []
    for _ in range(length):
        which, value = body.dice.randrange(2), body.load()
        kind = body.dice.random()
        recent = [*recent[-4:], value]
        if kind < 0.2:
            chains[which] = body.combine("fdiv", chains[which], value)
        elif kind < 0.45:
            chains[which] = body.multiply_add(value, body.dice.choice(recent), chains[which])
        else:
            chains[which] = body.multiply_add(chains[which], value, chains[1 - which])
    return body.total(chains)


def crowded(body, width):
    """Many values with scattered uses, so that a better order needs fewer registers."""
    inputs = [body.load() for _ in range(width)]
    products = [body.multiply_add(value, *body.dice.choices(inputs, k=2)) for value in inputs]
    for index in range(1, width // 2):
        other = body.dice.choice(products)
        body.store(body.multiply_add(other, products[index], products[-index]), index * 5)
    return products[0]


def in_loop(body, work):
    """Makes the weighted cost of a spill differ from its count."""
    before, name = body.block, f"loop{len(body.lines)}"
    body.do(f"br label %{name}")
    body.label(name)
    count = body.value(f"phi i32 [0, %{before}], [%{name}.next, %{name}]")
    source, body.source = body.source, body.address(body.source, count)
    result = work()
    body.store(result, count, volatile=True)
    body.source = source
    body.do(f"%{name}.next = add i32 {count}, 1")
    again = body.value(f"icmp slt i32 %{name}.next, %n")
    body.do(f"br i1 {again}, label %{name}, label %{name}.end")
    body.label(f"{name}.end")
    return result
