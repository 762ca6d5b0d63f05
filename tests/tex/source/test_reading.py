"""The items that a document is handed over as."""

import pytest

from eefsym.tex.source import items
from eefsym.tex.source.reading import read_source
from eefsym.tex.source.tokens import tokenize, untokenize


def outline(source):
    def spell(item):
        match item:
            case items.Word(text):
                return text
            case items.Stop(text):
                return f"<{text or 'paragraph'}>"
            case items.Inline(tokens) | items.Display(tokens) | items.Directive(tokens):
                return f"{type(item).__name__}({untokenize(tokens).replace(' ', '')})"
            case items.Begin(role):
                return f"[{role}"
            case items.End():
                return "]"
            case items.SectionTitle(text, _, level):
                return f"Heading{level}({text})"
        return f"{type(item).__name__}({item.name})"

    return " ".join(map(spell, source.items))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"Let $a$$b$ be \emph{zero-mean}, i.e. 0.5 by Eq.~\eqref{e}. Caf\'e \cite[p.~2]{k}",
            "Let Inline(a) Inline(b) be zero-mean , i.e. 0.5 by Eq. Reference(e) <.> Cafe [cite]",
        ),
        ("a % remark\nb % remark\n\nc", "a b <paragraph> c"),
        (r"\def\x{\ensuremath{x}} \x\ is \textcolor{red}{real}", "Inline(x) is real"),
        (
            r"\documentclass{article} \setup{a=b} \title{On $x$\thanks{No}} \begin{document} "
            r"\section*{One\label{s}} a \end{document} b",
            "Heading0(On x) Heading3(One) Label(s) a",
        ),
        (
            r"\newtheorem{t}{Lemma} \newenvironment{solution}{}{} "
            r"\begin{t} a \end{t} \begin{solution} b\footnote{c {d}} e \end{solution}",
            "[theorem a ] [solution b [footnote c d ] e ]",
        ),
        (
            r"\begin{enumerate}[(a)] \item a \begin{itemize} \item b \end{itemize} \item c",
            "[list [item a [list [item b ] ] ] [item c ] ]",
        ),
        (r"\begin{frame}[t]{Title} \pause a \end{frame}", "[frame Heading8(Title) a ]"),
        (
            r"\begin{align} a &= b \\ \intertext{as $c=0$,} &= d \end{align}",
            r"Display(a&=b\\) as Inline(c=0) , Display(&=d)",
        ),
        ("% eefsym: \\k: real\n\\def\\k{a} \\[ b \\]", "Directive(a:real) Display(b)"),
        (r"\begin{tikzpicture} \node {$a$ b}; \end{tikzpicture}", "[float ]"),
    ],
)
def test_a_document_is_handed_over_in_order(text, expected, source):
    assert outline(source(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{dmath}[label={e}] a=b \end{dmath}",
        r"\begin{empheq}[box=\fbox]{align*} a=b \end{empheq}",
        r"\begin{subequations} \begin{alignat}{2} a=b \nonumber \end{alignat} \end{subequations}",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a=b \ee",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} a=b \end{eq}",
        r"\newenvironment{q}{\csname align*\endcsname}{\endalign} \begin{q} a=b \end{q}",
        r"\NewEnviron{eq}{\[ \BODY \]} \begin{eq} a=b \end{eq}",
        r"\NewDocumentEnvironment{eq}{b}{\[ #1 \]}{} \begin{eq} a=b \end{eq}",
        r"\newcommand\eq[2]{\begin{#1} #2 \end{#1}} \eq{gather}{a=b}",
        r"\[ \mbox{\small $a=b$} \]",
        r"\[ \resizebox{.9\hsize}{!}{$a=b$} \]",
        r"\[ \arraycolsep=1.4pt \boxed{a=\textcolor{red}{\cancel{b}}} \]",
        r"\[ \begin{align} a=b \end{align} \]",
        "\\[ a\n\n=b \\]",
        r"\frame{\only<2>{\[ a=\only<1>{c}\only<2->{\alert{b}} \pause \]}}",
        r"\author{\[ a=b \]}",
    ],
)
def test_no_kind_of_display_is_dropped(text, source, shown):
    read = source(text)
    assert (shown(read), read.notes) == (["a=b"], ())


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        (r"a \text{ if $b>0$.}", r"a\text{if}b>0\text{.}"),
        (r"\mbox{\boldmath$a$}_\text{$k+1$}", r"{\boldsymbol{a}}_{k+1}"),
        (r"a^\textcolor{red}{-1}", "a^{-1}"),
        (r"a=b \text{by the rule for $c=d$}", r"a=b\text{bytherulefor$c=d$}"),
    ],
)
def test_mathematics_in_text_joins_the_formula(formula, plain, source, shown):
    assert shown(source(rf"\[ {formula} \]")) == [plain]


def test_lines_of_inline_mathematics_are_a_display(source, shown):
    assert shown(source(r"$\begin{split}a\end{split}$ $b$")) == [r"\begin{split}a\end{split}"]


def test_an_equation_in_an_unknown_display_is_listed_with_a_fault(source, shown):
    assert shown(source("\\start a^2 = \\frac12 = c \\stop\n\\setup{a=b}")) == ["?"]


@pytest.mark.parametrize("ends", [(r"\beq", r"\eeq"), (r"\begin{own}", r"\end{own}")])
def test_a_pair_with_no_definition_around_a_formula_is_a_display(ends, source, shown):
    assert shown(source(" a^2 = c ".join(ends))) == ["a^2=c"]
    assert shown(source(" as $a^2 = c$ says ".join(ends))) == []


def test_labels_know_their_rows_and_tokens_their_columns(source):
    text = "\\begin{align}\n  a &= \\begin{matrix} \\\\ \\end{matrix} \\label{one}\\\\\n \\tag{*}"
    [display] = source(text + r"\end{align}").items
    assert [(label.name, label.row, label.is_tag) for label in display.labels] == [
        ("one", 0, False),
        ("*", 1, True),
    ]
    assert [(t.place.line, t.column) for t in display.tokens if t.text == "="] == [(2, 5)]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("latin-1", "\n")]
)
def test_a_file_is_the_same_however_it_is_saved(encoding, newline, source, tmp_path):
    text = "% caf\N{LATIN SMALL LETTER E WITH ACUTE}\nSo\n\n\\[ a % b\n = c \\]\n"
    clean = source(text)
    (tmp_path / "here" / "paper.tex").write_text(text, encoding=encoding, newline=newline)
    assert read_source("paper.tex") == clean


@pytest.mark.parametrize(
    ("comment", "kept"),
    [("%eefsym skip", ["%skip"]), ("% eefsym given ", ["%given"]), ("% eefsym given up", [])],
)
def test_a_bare_mark_needs_no_colon(comment, kept):
    assert [token.text for token in tokenize(comment, "paper.tex") if token.text] == kept


@pytest.mark.parametrize(
    ("words", "is_noted"),
    [
        ("A, B: matrix n x n", True),
        (r"\mathbf{w} \sim N(0, C)", True),
        ("given 0 < a", True),
        ("forget K", True),
        ("found this: a sign", False),
        ("is run on each commit", False),
    ],
)
def test_a_declaration_without_its_colon_gets_a_note(words, is_noted, source, shown):
    read = source(f"% eefsym {words}\n\\[ a = b % eefsym {words}\n\\]")
    assert shown(read) == ["a=b"]
    assert [note.place.line for note in read.notes if "colon" in note.text] == [1, 2] * is_noted
