#include "common/table_rows.h"

#include "base/error.h"
#include "base/spreadsheet.h"
#include "common/texts.h"

namespace qs::ui {

QString TableRows::copiedText(int row, int column) const {
    return isNumeric(column) ? text(row, column).replace(u'−', u'-') : spreadsheetCell(text(row, column));
}

bool holdsWord(std::string_view text, const QString& word) {
    // Overlapping stretches, so that a huge text is never converted whole.
    constexpr size_t stretch = 1 << 16;
    const size_t overlap = 4 * word.size();
    for (size_t start = 0; start < text.size(); start += stretch) {
        if (fromUtf8(text.substr(start, stretch + overlap)).contains(word, Qt::CaseInsensitive)) return true;
    }
    return false;
}

bool isIndex(const QString& word, int index) {
    bool isNumber = false;
    return word.toInt(&isNumber) == index && isNumber;
}

QString spreadsheetCell(const QString& text) {
    return fromUtf8(spreadsheetText(text.toStdString()));
}

void throwIfTooMuchToCopy(size_t characters) {
    constexpr size_t mostMillions = 32;
    if (characters > mostMillions * 1'000'000)
        throw Error("Not copied: over {} million characters. Export it instead.", mostMillions);
}

}  // namespace qs::ui
