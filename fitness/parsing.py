"""Read a fitness from text. The text is parsed, and never run."""

import ast
from collections.abc import Mapping

from fitness.expression import FUNCTIONS, MAX_DEPTH, Expression, Number, Operation, as_expression
from hardware.errors import InputError, unknown

MAX_LENGTH = 2000
_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


def parse(text: str, names: Mapping[str, Expression]) -> Expression:
    """Turn text such as `accuracy - 0.0002*area_mm2` into an expression over `names`."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The fitness is longer than {MAX_LENGTH} characters.")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read the fitness {text!r}: {getattr(error, 'msg', error)}.") from None

    def build(node: ast.expr, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise InputError(f"The fitness is nested more than {MAX_DEPTH} operations deep.")
        match node:
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                return as_expression(number)
            case ast.Name(id=name):
                if name not in names:
                    raise unknown("term", name, names)
                return names[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner = build(operand, depth + 1)
                if isinstance(sign, ast.UAdd):
                    return inner
                return Number(-inner.number) if isinstance(inner, Number) else -inner
            case ast.BinOp(left=left, op=symbol, right=right) if type(symbol) in _SYMBOLS:
                return Operation(_SYMBOLS[type(symbol)], (build(left, depth + 1), build(right, depth + 1)))
            case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]) if name in FUNCTIONS:
                if len(operands) != FUNCTIONS[name].nin:
                    raise InputError(f"In a fitness, {name}() takes {FUNCTIONS[name].nin} argument(s).")
                return Operation(name, tuple(build(operand, depth + 1) for operand in operands))
        raise InputError(
            f"A fitness cannot contain {ast.get_source_segment(' '.join(text.split()), node)!r}. "
            f"It is made of terms, numbers, + - * / ** and {', '.join(FUNCTIONS)}."
        )

    return build(tree.body, 1)
