"""The settings that say how to read a table."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from hardware.strict import Strict

Names = Annotated[list[str], BeforeValidator(lambda names: names.split(",") if isinstance(names, str) else names)]


class DataSettings(Strict):
    """Which columns play which part."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    target: str | None = Field(None, description="The column of labels; by default `label`, or else the last")
    group: str | None = Field(None, description="Rows with the same value here stay together in the split")
    chronological: bool = Field(False, description="Split in row order")
    columns: Names | None = Field(None, description="Use only these as inputs, even if they look like IDs")
    ignore: Names = Field([], description="Never use these as inputs")
    text_columns: Names = Field([], description="Treat these as categories, even if they hold numbers")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where the data leaves it open")
    letter_case: Literal["merge", "keep"] | None = Field(None, description="For texts that differ only in case")
