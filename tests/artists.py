"""Finding what a figure shows."""


def drawn(ax, label):
    return [a for a in ax.get_children() if str(a.get_label()).startswith(label)]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]
