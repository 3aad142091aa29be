"""The controls of a panel."""

from collections.abc import Iterable
from typing import Any, override

import ipywidgets as widgets


class Choice[Value]:
    """A drop-down list for a :class:`Panel`. Reset returns to ``default``, or else to the first option."""

    def __init__(self, label: str, options: Iterable[Value], default: Value | None = None) -> None:
        self.label = label
        self.options = list(options)
        self.default = self.options[0] if default is None else default

    def create_widget(self) -> widgets.ValueWidget:
        """Create the widget, set to the default value."""
        return widgets.Dropdown(**self._get_widget_arguments())

    def _get_widget_arguments(self) -> dict[str, Any]:
        return {
            "options": [(_format_option(option), option) for option in self.options],
            "value": self.default,
            "description": self.label,
            "style": {"description_width": "165px"},
            "layout": {"width": "410px"},
        }


class Slider[Value: float | str](Choice[Value]):
    """A slider over the given values and ``default``, which acts when it is released."""

    def __init__(self, label: str, options: Iterable[Value], default: Value | None = None) -> None:
        super().__init__(label, options, default)
        self.options = sorted({*self.options, self.default})

    @override
    def create_widget(self) -> widgets.ValueWidget:
        return widgets.SelectionSlider(continuous_update=False, **self._get_widget_arguments())


def _format_option(option: object) -> str:
    if not isinstance(option, float):
        return str(option)
    return f"{round(option, 2):g}" if abs(option) >= 1 else f"{option:.3g}"
