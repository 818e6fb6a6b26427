"""Lets gdb show the stacks of a runner's fibers. `midden-repro replay --gdb` loads it."""

import contextlib
import re

import gdb

FRAME_POINTERS = {"i386:x86-64": "rbp", "aarch64": "x29"}


def live_fibers():
    """Returns the FiberStack of each fiber that has not ended, by name. See fiber.h."""
    symbol = gdb.lookup_global_symbol("midden::repro::fiber_stacks")
    if symbol is None:
        raise gdb.GdbError("This run has real threads. Use: thread apply all backtrace")
    fibers = {}
    for kind in ("thread", "helper"):
        stacks = symbol.value()[kind + "s"]
        for index in range(stacks.type.range()[1] + 1):
            if state_of(stacks[index]) != "unused":
                fibers[f"{kind} {index}"] = stacks[index]
    if not fibers:
        raise gdb.GdbError("No fiber is running.")
    return fibers


def state_of(stack):
    return str(stack["state"]).rpartition("::")[2]


def set_registers(values):
    for name, value in values.items():
        gdb.newest_frame().select()
        gdb.execute(f"set var ${name} = {value}")


@contextlib.contextmanager
def registers_of(stack):
    """Loads a suspended fiber's registers into the thread for a while: gdb unwinds only threads."""
    frame = gdb.newest_frame()
    frame_pointer = FRAME_POINTERS[frame.architecture().name()]
    lent = {"pc": int(stack["pc"]), "sp": int(stack["sp"]), frame_pointer: int(stack["fp"])}
    own = {name: int(frame.read_register(name)) for name in lent}
    level = gdb.selected_frame().level()
    try:
        set_registers(lent)
        yield
    finally:
        set_registers(own)
        gdb.execute(f"select-frame level {level}")


def run_on(stack, command):
    if state_of(stack) == "suspended":
        with registers_of(stack):
            gdb.execute(command)
    elif state_of(stack) == "running":
        gdb.execute(command)


class Fibers(gdb.Command):
    """Show the stack of every fiber: the scenario's threads, and the collector's helpers.
Usage: fibers [ARGUMENTS]
The arguments go to `backtrace`, as in `fibers 10` or `fibers -full`."""

    def __init__(self):
        super().__init__("fibers", gdb.COMMAND_STACK)

    def invoke(self, arguments, _from_tty):
        self.dont_repeat()
        for name, stack in live_fibers().items():
            print(f"\n{name} ({state_of(stack)}):")
            run_on(stack, f"backtrace {arguments}")


class Fiber(gdb.Command):
    """Run a command that looks at one fiber's stack. It must not resume the program.
Usage: fiber thread|helper NUMBER [COMMAND]
The default is `backtrace`. For example: fiber helper 0 frame apply level 5 info locals"""

    def __init__(self):
        super().__init__("fiber", gdb.COMMAND_STACK)

    def invoke(self, arguments, _from_tty):
        self.dont_repeat()
        fibers = live_fibers()
        match = re.fullmatch(r"([a-z]+)\s*(\d+)\s*(.*)", arguments.strip(), re.IGNORECASE)
        name = match and f"{match[1].lower()} {int(match[2])}"
        if name not in fibers:
            raise gdb.GdbError("Expected one of: " + ", ".join(fibers))
        print(f"{name} ({state_of(fibers[name])}):")
        run_on(fibers[name], match[3] or "backtrace")


Fibers()
Fiber()
