#!/usr/bin/env python3
"""The device behind tests/validate/stand_in.c: it answers one request per line from the PTX interpreter.

An answer is a CUresult and some text. Bytes travel in hexadecimal. The threads of a launch run one after another.
"""
import sys

import ptxrun

INVALID_PTX, NOT_FOUND, ILLEGAL_ADDRESS, LAUNCH_FAILED = 218, 500, 700, 719


class Device:
    def load(self, ptx: str) -> str:
        self.machine = ptxrun.Machine(bytes.fromhex(ptx).decode())
        return ""

    def contents(self, address: str) -> bytearray:
        return self.machine.memory.pages[int(address) >> ptxrun.PAGE][1]

    def function(self, name: str) -> str:
        parameters = ptxrun.elements(self.machine.bodies[name][0][3] or "")
        return " ".join([name, *(str(bits // 8) for text in parameters for *_, bits in ptxrun.declarations(text))])

    def variable(self, name: str) -> str:
        address = self.machine.symbols[name].code
        return f"{address} {len(self.contents(address))}"

    def allocate(self, size: str) -> str:
        return str(self.machine.memory.allocate("global", int(size), "a buffer"))

    def write(self, address: str, data: str) -> str:
        self.contents(address)[: len(data) // 2] = bytes.fromhex(data)
        return ""

    def read(self, address: str, size: str) -> str:
        return self.contents(address)[: int(size)].hex()

    def launch(self, name: str, grid: str, block: str, *arguments: str) -> str:
        values = [int.from_bytes(bytes.fromhex(argument), "little") for argument in arguments]
        self.machine.launch(name, values, int(grid), int(block))
        return ""


def main() -> None:
    device = Device()
    for line in sys.stdin:
        request, *operands = line.split()
        try:
            print(0, getattr(device, request)(*operands), flush=True)
        except KeyError:
            print(NOT_FOUND, "", flush=True)
        except ptxrun.PtxError as error:
            code = INVALID_PTX if request == "load" else ILLEGAL_ADDRESS if "out-of-bounds" in str(error) else LAUNCH_FAILED
            print(code, *str(error).split(), flush=True)


if __name__ == "__main__":
    main()
