"""What the pictures share."""

from matplotlib.axes import Axes


def labelled_axes(ax: Axes | None, x: str = "", y: str = "") -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=x, ylabel=y)
    return ax


def with_legend(ax: Axes) -> Axes:
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(fontsize="small").get_texts():
            text.set_parse_math(False)
    return ax
