#include <random>

#include "chat/markdown/export.h"
#include "chat/markdown/stream.h"
#include "chats/samples.h"
#include "support/support.h"

using namespace qs;
using namespace qs::ui;

namespace {

Rows rowsOf(std::string_view source) {
    return MarkdownStream().update(source).rows;
}

/// A line for each row: its kind as a letter, its depth, its marker, and its cells with their spans in
/// braces.
QString outline(const Rows& rows) {
    QStringList lines;
    for (const Row& row : rows) {
        QStringList cells;
        for (const Cell& cell : row.cells) {
            QString text = cell.text;
            for (auto span = cell.spans.rbegin(); span != cell.spans.rend(); ++span) {
                const Style& style = span->style;
                const QChar look = style.bold              ? 'b'
                                   : style.italic          ? 'i'
                                   : style.code            ? 'c'
                                   : !style.link.isEmpty() ? 'a'
                                                           : "-KSCN"[int(style.syntax)];
                text.insert(span->end(), '}').insert(span->start, QString(look) + '{');
            }
            cells << text.replace(QChar::LineSeparator, '/');
        }
        lines << QChar("PHRCcTt"[int(row.kind)]) + QString(row.quotes, '>') + QString(row.lists, '_') +
                     row.marker + ' ' + cells.join('|');
    }
    return lines.join('\n');
}

}  // namespace

class MarkdownTest : public QObject {
    Q_OBJECT

private slots:
    void isParsed_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("expected");
        QTest::newRow("spans") << "A **b** *c* `d`\ne"
                               << "P A b{b} i{c} c{d}/e";
        QTest::newRow("lists") << "3. a\n3. b\n   - c\n\n> - [x] d"
                               << "P_3. a\nP_4. b\nP__◦ c\nP>_☑ d";
        QTest::newRow("table") << "| a | b |\n|-|-|\n| 1 | |"
                               << "T a|b\nt 1|";
        QTest::newRow("table under text") << "See:\n| a |\n|---|\n| 1 |"
                                          << "P See:\nT a\nt 1";
        QTest::newRow("python") << "```py\nif x == 'a#': # b\n\n  y = 1.5"
                                << "C py\nc K{if} x == S{'a#'}: C{# b}\nc \nc   y = N{1.5}";
        QTest::newRow("comment") << "```c\n/* a\nb */ int"
                                 << "C c\nc C{/* a}\nc C{b */} K{int}";
        QTest::newRow("unknown") << "```zz\nif 1"
                                 << "C zz\nc if 1";
        QTest::newRow("html") << "<script>a</script>\n<img src=x> &lt;"
                              << "P <script>a</script>/<img src=x> &lt;";
        QTest::newRow("image") << "![cat](http://a.test/c.png)"
                               << "P a{▣ cat}";
    }

    void isParsed() {
        QFETCH(QString, source);
        QFETCH(QString, expected);
        QCOMPARE(outline(rowsOf(source.toStdString())), expected);
    }

    void aStreamGivesTheRowsOfTheWhole() {
        const std::vector<std::string> lines = {"",
                                                "",
                                                "Some *text*",
                                                "**open",
                                                "close**",
                                                "# Head",
                                                "===",
                                                "---",
                                                "- item",
                                                "1. one",
                                                "1. two",
                                                "   more",
                                                "  - inner",
                                                "-\n  late",
                                                "> quote",
                                                "```py",
                                                "```",
                                                "~~~",
                                                "- a\n  ```c\n  int b;\n  ```",
                                                "Text\n| a |\n|-|\n| 1 |\n",
                                                "x = '''a",
                                                "\tb'''",
                                                "    indented",
                                                "| a | b |",
                                                "|---|---|",
                                                "| 1 | `2` |",
                                                "- [ ] task",
                                                "2) other",
                                                "* star"};
        std::mt19937 random(5);
        for (int round = 0; round < 1500; ++round) {
            std::string source;
            for (int count = 0; count < 14; ++count) source += lines[random() % lines.size()] + '\n';
            MarkdownStream stream;
            Rows rows;
            for (size_t size = 0; size < source.size();) {
                size = std::min(source.size(), size + 1 + random() % 9);
                const MarkdownStream::Tail tail = stream.update(std::string_view(source).substr(0, size));
                QVERIFY(tail.firstRow <= rows.size());
                rows.resize(tail.firstRow);
                rows.insert(rows.end(), tail.rows.begin(), tail.rows.end());
            }
            const QString whole = outline(rowsOf(source));
            QVERIFY2(outline(rows) == whole, qPrintable(QString::fromStdString(source) + "gives\n" +
                                                        outline(rows) + "\nand not\n" + whole));
        }
    }

    void onlyTheTailIsParsedAgain() {
        for (const auto& [head, line] : {std::pair("", "Text\n\n"),
                                         {"", "1. Item\n"},
                                         {"```c\n", "int a;\n"},
                                         {"|a|\n|-|\n", "|1|\n"}}) {
            std::string source = head;
            MarkdownStream stream;
            size_t most = 0;
            for (int count = 0; count < 300; ++count)
                most = std::max(most, stream.update(source += line).rows.size());
            QVERIFY2(most <= 2, line);
        }
    }

    void ofAnEndlessParagraphOnlyTheEndIsParsedAgain() {
        for (const char* words : {"some *more* words ", "東京は高い。"}) {
            std::string source;
            MarkdownStream stream;
            for (int count = 0; count < 1000; ++count) stream.update(source += words);
            const MarkdownStream::Tail tail = stream.update(source);
            QVERIFY(tail.rows.at(0).cells[0].text.size() < 1100);
            QCOMPARE(rowsOf(source).at(0).cells[0].text.mid(tail.kept), tail.rows[0].cells[0].text);
        }
    }

    void anExportLoadsNothingAndKeepsItsShape() {
        const std::string document = markdownOf(test::chatOf(
            "<b>A_b",
            {"Plain words.", "<think>Hm</think>![x](u) <img> `<b>`\n```\n<i>", "# <img src=x>", "Done"}));
        QCOMPARE(
            QString::fromStdString(document),
            "# \\<b\\>A\\_b\n\n## You\n\nPlain words.\n\n## Reply\n\n### Thinking\n\nHm\n\n### Answer\n\n"
            "!\\[x](u) \\<img> `<b>`\n```\n<i>\n```\n\n## You\n\n```\n# <img src=x>\n```\n\n## "
            "Reply\n\nDone\n\n");
    }
};

QTEST_GUILESS_MAIN(MarkdownTest)
#include "markdown_test.moc"
