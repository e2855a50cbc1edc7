#include "chat/markdown/parser.h"

#include <algorithm>

#include "chat/markdown/md4c_reader.h"
#include "common/texts.h"

namespace qs::ui {
namespace {

using Kind = Row::Kind;
constexpr auto nowhere = std::string_view::npos;
/// Emphasis that closes later than this in a paragraph shows only when the reply has ended.
constexpr size_t unsettledBytes = 1024;

size_t lineStart(std::string_view text, size_t place) {
    return place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
}

/// With its end.
std::string_view lineAt(std::string_view text, size_t start) {
    const size_t end = text.find('\n', start);
    return text.substr(start, end == nowhere ? nowhere : end + 1 - start);
}

bool underlinesTableHead(std::string_view line) {
    return line.find_first_not_of("|:- \t\r\n") == nowhere && line.find('|') != nowhere &&
           line.find('-') != nowhere;
}

bool beginsListItem(std::string_view line) {
    const size_t mark = line.find_first_not_of(" 0123456789");
    return mark != nowhere && std::string_view("-+*.)").find(line[mark]) != nowhere &&
           line.substr(mark + 1).starts_with(' ');
}

/// md4c gives a code line's indent as `columns` spaces, but a tab there may matter.
QString indentAsWritten(std::string_view before, qsizetype columns) {
    std::vector<qsizetype> starts = {0};
    for (const char character : before)
        starts.push_back(character == '\t' ? (starts.back() + 4) / 4 * 4 : starts.back() + 1);
    const auto first = std::lower_bound(starts.begin(), starts.end(), starts.back() - columns);
    return QString(columns - (starts.back() - *first), u' ') +
           fromUtf8(before.substr(first - starts.begin()));
}

class RowBuilder : public Md4cReader {
public:
    explicit RowBuilder(std::optional<unsigned> firstNumber) : firstNumber_(firstNumber) {}

    Rows rows;
    std::optional<Restart> restart;
    /// What to insert, and where, for tables that GitHub takes and md4c does not: those with no blank line
    /// above them, or with fewer than three dashes under a heading.
    std::vector<std::pair<size_t, std::string_view>> repairs;

private:
    void enterBlock(MD_BLOCKTYPE type, const void* detail) override {
        inRow_ = false;
        if (type == MD_BLOCK_QUOTE) {
            ++quotes_;
        } else if (type == MD_BLOCK_UL) {
            lists_.emplace_back();
        } else if (type == MD_BLOCK_OL) {
            const unsigned start = static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start;
            lists_.emplace_back(rows.empty() && lists_.empty() ? firstNumber_.value_or(start) : start);
        } else if (type == MD_BLOCK_LI) {
            beginItem(*static_cast<const MD_BLOCK_LI_DETAIL*>(detail));
        } else if (type == MD_BLOCK_HR) {
            addRow(Kind::Rule);
        } else if (type == MD_BLOCK_H) {
            addRow(Kind::Heading).level =
                static_cast<int>(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level);
        } else if (type == MD_BLOCK_CODE) {
            const auto& code = *static_cast<const MD_BLOCK_CODE_DETAIL*>(detail);
            addRow(Kind::CodeHead).cells[0].text = fromUtf8({code.lang.text, code.lang.size}).left(40);
            fence_ = code.fence_char;
            inCode_ = true;
            inRow_ = false;
            context_.clear();
        } else if (type == MD_BLOCK_THEAD || type == MD_BLOCK_TBODY) {
            tablePart_ = type == MD_BLOCK_THEAD ? Kind::TableHead : Kind::TableRow;
            if (type == MD_BLOCK_THEAD) context_.clear();
        } else if (type == MD_BLOCK_TR) {
            addRow(tablePart_).cells.clear();
        } else if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
            const MD_ALIGN align = static_cast<const MD_BLOCK_TD_DETAIL*>(detail)->align;
            rows.back().cells.push_back({.alignment = align == MD_ALIGN_RIGHT    ? Qt::AlignRight
                                                      : align == MD_ALIGN_CENTER ? Qt::AlignHCenter
                                                                                 : Qt::AlignLeft});
            inRow_ = true;
        }
    }

    void leaveBlock(MD_BLOCKTYPE type) override {
        if (type == MD_BLOCK_LI && !marker_.isEmpty()) addRow(Kind::Paragraph);
        if (type == MD_BLOCK_QUOTE) --quotes_;
        if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) lists_.pop_back();
        inRow_ = inCode_ = false;
    }

    void beginItem(const MD_BLOCK_LI_DETAIL& item) {
        std::optional<unsigned>& next = lists_.back();
        number_ = next;
        marker_ = next ? u"%1."_qs.arg((*next)++) : lists_.size() % 2 == 1 ? u"•"_qs : u"◦"_qs;
        if (item.is_task) marker_ = item.task_mark == ' ' ? u"☐"_qs : u"☑"_qs;
    }

    Row& addRow(Kind kind) {
        inRow_ = needsPlace_ = true;
        afterBreak_ = false;
        return rows.emplace_back(
            Row{kind, 0, static_cast<int>(lists_.size()), quotes_, std::exchange(marker_, {}), {Cell()}});
    }

    void enterSpan(MD_SPANTYPE type, const void* detail) override {
        Style style = styles_.back();
        style.italic |= type == MD_SPAN_EM;
        style.bold |= type == MD_SPAN_STRONG;
        style.struck |= type == MD_SPAN_DEL;
        style.code |= type == MD_SPAN_CODE;
        if (type == MD_SPAN_A || type == MD_SPAN_IMG) {
            const MD_ATTRIBUTE& target = type == MD_SPAN_A
                                             ? static_cast<const MD_SPAN_A_DETAIL*>(detail)->href
                                             : static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src;
            style.link = fromUtf8({target.text, target.size});
        }
        styles_.push_back(style);
        if (type == MD_SPAN_IMG) append(u"▣ "_qs);
    }

    void leaveSpan() override { styles_.pop_back(); }

    void addText(MD_TEXTTYPE type, std::string_view text) override {
        if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR) {
            append(QChar(QChar::LineSeparator));
            afterBreak_ = true;
            return;
        }
        const std::optional<size_t> place = placeOf(text);
        if (inCode_ && !place && text == "\n") {
            append({});
            inRow_ = false;
            return;
        }
        append({});
        if (place) notePlace(*place);
        if (place && type == MD_TEXT_NORMAL) offerRestartWithin(*place, text);
        append(type == MD_TEXT_NULLCHAR ? QChar(QChar::ReplacementCharacter) : fromUtf8(text));
    }

    void append(const QString& text) {
        if (!inRow_) addRow(inCode_ ? Kind::CodeLine : Kind::Paragraph);
        Cell& cell = rows.back().cells.back();
        const Span span{static_cast<int>(cell.text.size()), static_cast<int>(text.size()), styles_.back()};
        cell.text += text;
        if (styles_.size() == 1 || text.isEmpty()) return;
        if (!cell.spans.empty() && cell.spans.back().end() == span.start &&
            cell.spans.back().style == span.style) {
            cell.spans.back().length += span.length;
        } else {
            cell.spans.push_back(span);
        }
    }

    void notePlace(size_t place) {
        const bool first = std::exchange(needsPlace_, false);
        const bool broken = std::exchange(afterBreak_, false);
        if (!first && !broken) return;
        const size_t start = lineStart(source(), place);
        const std::string_view line = lineAt(source(), start);
        if (!inCode_ && !rows.back().isTable() && !line.starts_with('#') && line.find('|') != nowhere)
            repairTable(start, start + line.size(), broken);
        if (broken) return;
        if (inCode_) {
            QString& indent = rows.back().cells[0].text;
            indent = indentAsWritten(line.substr(0, place - start), indent.size());
        }
        if (line.ends_with('\n') && quotes_ == 0) offerRestart(start, line);
    }

    void repairTable(size_t head, size_t underline, bool followsText) {
        const std::string_view line = lineAt(source(), underline);
        if (!underlinesTableHead(line)) return;
        // The rest of the paragraph is in that table.
        if (std::exchange(repairedRow_, rows.size()) == rows.size()) return;
        if (followsText) repairs.emplace_back(head, "\n");
        for (size_t dash = line.find('-'); dash != nowhere; dash = line.find('-', line.find('|', dash)))
            repairs.emplace_back(underline + dash, "--");
    }

    /// At a letter that no mark is next to.
    void offerRestartWithin(size_t place, std::string_view text) {
        const Row& row = rows.back();
        if (row.kind != Kind::Paragraph || row.lists > 0 || row.quotes > 0 || styles_.size() > 1) return;
        const size_t settled = source().size() - std::min(source().size(), place + unsettledBytes);
        for (size_t at = std::min(settled, text.size()); at-- > 1;) {
            const auto byte = static_cast<uint8_t>(text[at]);
            if (byte < 0xC0 && (text[at - 1] != ' ' || !std::isalpha(byte))) continue;
            const qsizetype kept = row.cells[0].text.size() + fromUtf8(text.substr(0, at)).size();
            restart = Restart{.offset = place + at, .row = rows.size() - 1, .kept = static_cast<int>(kept)};
            return;
        }
    }

    void offerRestart(size_t start, std::string_view line) {
        const Row& row = rows.back();
        Restart here{start, rows.size() - 1};
        if (!lists_.empty()) {
            if (lists_.size() > 1 || row.marker.isEmpty() || !beginsListItem(line)) return;
            here.number = number_;
        } else if (row.kind == Kind::TableHead) {
            context_ = std::string(line).append(lineAt(source(), start + line.size()));
        } else if (row.kind == Kind::TableRow || inCode_) {
            if (inCode_ && fence_ != 0 && context_.empty())
                context_ = lineAt(source(), lineStart(source(), source().rfind(fence_, start - 1)));
            if (context_.empty()) return;
            here.context = context_;
        }
        restart = std::move(here);
    }

    std::optional<unsigned> firstNumber_;
    std::vector<std::optional<unsigned>> lists_;  ///< The next number of each, if it has numbers.
    std::optional<unsigned> number_;
    std::vector<Style> styles_ = {Style()};
    QString marker_;
    std::string context_;
    Kind tablePart_ = Kind::TableHead;
    size_t repairedRow_ = 0;
    int quotes_ = 0;
    char fence_ = 0;
    bool inCode_ = false;
    bool inRow_ = false;
    bool needsPlace_ = false;
    bool afterBreak_ = false;
};

}  // namespace

ParsedMarkdown parseMarkdown(std::string_view source, const Restart& from) {
    const std::string tail = std::string(from.context).append(source.substr(from.offset));
    RowBuilder builder(from.number);
    builder.read(tail);

    const auto repairs = std::move(builder.repairs);
    if (!repairs.empty()) {
        std::string repaired;
        size_t done = 0;
        for (const auto& [place, text] : repairs) {
            repaired.append(tail, done, place - done).append(text);
            done = place;
        }
        builder = RowBuilder(from.number);
        builder.read(repaired.append(tail, done));
    }

    const size_t contextRows = std::min<size_t>(builder.rows.size(), from.context.empty() ? 0 : 1);
    ParsedMarkdown parsed{std::move(builder.rows), from};
    parsed.rows.erase(parsed.rows.begin(), parsed.rows.begin() + contextRows);
    if (builder.restart && (builder.restart->row > contextRows || builder.restart->kept > 0)) {
        Restart& last = parsed.last = *builder.restart;
        for (const auto& [place, text] : repairs) last.offset -= place < last.offset ? text.size() : 0;
        last.offset += from.offset - from.context.size();
        if (last.row == 0) last.kept += from.kept;
        last.row += from.row - contextRows;
    }
    return parsed;
}

}  // namespace qs::ui
