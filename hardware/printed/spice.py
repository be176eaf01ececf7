"""A printed circuit as a SPICE netlist. Nodes and parts are named by number, and a user's names stay in comments."""

import json
import textwrap

from hardware.printed.design import BIAS_NAME, GROUND_NAME, Block, PrintedBlueprint

_PAST = "(V(in)-eta3)"
_CURVES = {
    "ptanh": f"eta1+eta2*tanh({_PAST}*eta4)",
    "sigmoid": f"eta1+eta2*(1+tanh({_PAST}*eta4/2))/2",
    "clipped_relu": f"eta1+(eta2-eta1)*min(max({_PAST}/(eta4-eta3),0),1)",
    "relu": f"eta1*{_PAST}+eta2*(max({_PAST},0)+ln(1+exp(-abs(eta5*{_PAST})))/eta5)+eta4",
    "negation": f"-(eta1+eta2*tanh({_PAST}*eta4))",
}


def netlist(design: PrintedBlueprint, low_v: float = 0, first_v: float = 0) -> str:
    """Return `.subckt design`, whose pins are the inputs and then the outputs, and the subcircuits that it uses.

    An input's `low` stands for `low_v`, and filters start at `first_v`.
    """
    node = {BIAS_NAME: "bias", GROUND_NAME: "0"} | {own.name: f"in{at}" for at, own in enumerate(design.inputs)}
    node |= {own.name: f"hidden{at}" for at, own in enumerate(design.neurons)}
    node |= {name: f"out{at}" for at, name in enumerate(design.outputs)}
    lines = ["* A printed circuit from evocircuit. The output with the highest voltage names the class."]
    for own in design.inputs:
        column = json.dumps(own.column)
        scale = f"{column} from {own.low!r} ({low_v:g} V) to {own.high!r} (1 V), clipped"
        lines.append(
            f"* {node[own.name]}: " + (scale if own.equals is None else f"1 V if {column} is {json.dumps(own.equals)}")
        )
    lines += [f"* out{at}: class {json.dumps(name)}" for at, name in enumerate(design.classes)]

    blocks: dict[str, Block] = {own.circuit: own for own in design.neurons}
    blocks |= {"negation": design.negations[0]} if design.negations else {}
    lines += [
        "",
        "* To use transistors, replace the body of a subcircuit below. Each instance passes its component values.",
    ]
    for circuit, block in blocks.items():
        lines += _card(f".subckt ec_{circuit} in out params: {_parameters(block)}")
        lines += [f"Bcurve out 0 V={_CURVES[circuit]}", f".ends ec_{circuit}", ""]

    if any(own.filter_parts() for own in design.neurons):
        lines += [
            ".subckt ec_filter in out params: r_ohm=1 c_f=1",
            "R1 in held {r_ohm}",
            f"C1 held 0 {{c_f}} ic={first_v}",
        ]
        lines += [
            "* A buffer, since the model takes each output as an ideal source.",
            "E1 out 0 held 0 1",
            ".ends ec_filter",
            "",
        ]
    pins = [*(own.name for own in design.inputs), *design.outputs]
    lines += _card(" ".join([".subckt design", *(node[name] for name in pins)]))
    lines.append("Vbias bias 0 1")
    for at, negation in enumerate(design.negations):
        source = node[negation.source]
        lines += _card(f"XN{at} {source} not_{source} ec_negation {_parameters(negation)}")
    for at, neuron in enumerate(design.neurons):
        for place, (source, ohm, negated) in enumerate(neuron.resistors()):
            lines.append(f"R{at}_{place} {'not_' * negated}{node[source]} sum{at} {ohm!r}")
        parts = neuron.filter_parts()
        lines += _card(
            f"XA{at} sum{at} {f'raw{at}' if parts else node[neuron.name]} ec_{neuron.circuit} {_parameters(neuron)}"
        )
        if parts:
            lines.append(f"XF{at} raw{at} {node[neuron.name]} ec_filter r_ohm={parts[0]!r} c_f={parts[1]!r}")
    return "\n".join([*lines, ".ends design", ""])


def _parameters(block: Block) -> str:
    values = {f"eta{at}": value for at, value in enumerate(block.eta, 1)} | block.q
    return " ".join(f"{name}={value!r}" for name, value in values.items())


def _card(text: str) -> list[str]:
    return textwrap.wrap(text, 110, subsequent_indent="+ ", break_long_words=False, break_on_hyphens=False)
