"""The settings of gradient training."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from hardware.strict import Strict


def _as_list(given: Any) -> Any:
    """Take one number, or several as they are typed on a command line."""
    if isinstance(given, str):
        return [own for own in given.split(",") if own.strip()]
    return [given] if isinstance(given, int | float) else given


Widths = Annotated[list[Annotated[int, Field(ge=1, le=256)]], BeforeValidator(_as_list), Field(max_length=8)]
Weights = Annotated[list[Annotated[float, Field(ge=0, lt=1)]], BeforeValidator(_as_list), Field(min_length=1)]
Device = Annotated[str, Field(pattern=r"^(cpu|cuda(:\d+)?)$")]


class TrainingSettings(Strict):
    """With `epochs`, each generation is a batch of circuits that are trained from the start."""

    epochs: int = Field(0, ge=0, le=1_000_000, description="The most gradient steps before pruning")
    layers: Widths = Field([3], description="The neurons of each hidden layer")
    activation: Literal["ptanh", "sigmoid", "clipped_relu", "relu"] = Field("ptanh", description="Of all neurons")
    learn_components: bool = Field(True, description="Train the transistor circuits' component values too")
    learning_rate: float = Field(0.1, gt=0, le=1, description="At the start; fine-tuning starts at a tenth of it")
    halve_after: int = Field(100, ge=1, description="Steps without gain on validation rows that halve the rate")
    batch_rows: int = Field(256, ge=1, description="The most rows of a step")
    loss_gain: float = Field(6, gt=0, le=1e3, description="Logits per volt in the loss")
    dropout: float = Field(0.0, ge=0, lt=1, description="The chance that a hidden neuron is silent in a step")
    penalty: Literal["area", "power", "lasso"] = Field("area", description="What pruning drives down")
    penalty_weights: Weights = Field([0, 0.03, 0.1, 0.3], description="The circuits of a batch take these in turn")
    device: Device = Field("cpu", description="Where torch trains")
