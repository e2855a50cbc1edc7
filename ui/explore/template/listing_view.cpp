#include "explore/template/listing_view.h"

#include <QElapsedTimer>
#include <QMimeData>
#include <QPainter>
#include <QTextBlock>

#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int sliceMilliseconds = 6;
constexpr int gutterPadding = 8;

/// One character for each, and none that the document would take for the end of a block.
QString visible(QStringView text) {
    QString shown = text.toString();
    for (QChar& character : shown) {
        const char16_t code = character.unicode();
        if (code < 0x20 && code != u'\t') character = QChar(0x2400 + code);
        if (code == QChar::ParagraphSeparator || character.isNonCharacter())
            character = QChar::ReplacementCharacter;
    }
    return shown;
}

}  // namespace

ListingView::ListingView(const QString& accessibleName, Numbers numbers) {
    setAccessibleName(accessibleName);
    setRole(this, "code");
    setFont(fixedFont());
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(u' '));
    connect(&filler_, &QTimer::timeout, this, &ListingView::addRows);
    if (numbers == Numbers::Hidden) return;
    gutter_ = new QWidget(this);
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
}

QTextCharFormat ListingView::formatOf(Listing::Style style) {
    using enum Listing::Style;
    QTextCharFormat format;
    format.setForeground(colour(style == Keyword || style == Control     ? Token::Link
                                : style == String                        ? Token::Good
                                : style == Delimiter || style == Comment ? Token::Muted
                                                                         : Token::Text));
    if (style == Control) format.setFontWeight(QFont::Bold);
    if (style == Comment) format.setFontItalic(true);
    if (style == User) format.setBackground(colour(Token::Bar));
    return format;
}

void ListingView::setListing(std::shared_ptr<const Listing> listing) {
    if (listing == listing_) return;
    listing_ = std::move(listing);
    placeGutter();
    restart();
}

void ListingView::markLine(int line) {
    markedLine_ = line;
    showMark();
}

void ListingView::restart() {
    inkUsed_ = colour(Token::Text);
    rowsAdded_ = 0;
    setExtraSelections({});
    clear();
    if (listing_) return filler_.start();
    filler_.stop();
}

void ListingView::addRows() {
    QElapsedTimer spent;
    spent.start();
    const bool first = rowsAdded_ == 0;
    const Listing& listing = *listing_;
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.beginEditBlock();
    for (; rowsAdded_ < listing.rows.size() && !spent.hasExpired(sliceMilliseconds); ++rowsAdded_) {
        if (rowsAdded_ > 0) cursor.insertBlock({}, {});
        const Listing::Row& row = listing.rows[rowsAdded_];
        for (int begin = row.begin, end = begin; begin < row.end; begin = end) {
            while (end < row.end && listing.styles[end] == listing.styles[begin]) ++end;
            cursor.insertText(visible(QStringView(listing.text).sliced(begin, end - begin)),
                              formatOf(listing.styles[begin]));
        }
    }
    cursor.endEditBlock();
    if (first) moveCursor(QTextCursor::Start);
    if (rowsAdded_ < listing.rows.size()) return;
    filler_.stop();
    showMark();
}

void ListingView::showMark() {
    setExtraSelections({});
    if (!listing_ || filler_.isActive()) return;
    const auto& rows = listing_->rows;
    const auto row =
        std::find_if(rows.begin(), rows.end(), [&](const auto& each) { return each.line == markedLine_; });
    if (row == rows.end()) return;
    QTextEdit::ExtraSelection mark;
    mark.cursor = QTextCursor(document()->findBlockByNumber(static_cast<int>(row - rows.begin())));
    setTextCursor(mark.cursor);
    centerCursor();
    mark.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    mark.format.setBackground(colour(Token::WarningBorder));
    setExtraSelections({mark});
}

QMimeData* ListingView::createMimeDataFromSelection() const {
    auto* copied = new QMimeData;
    if (!listing_) return copied;
    const auto offsetOf = [&](int position) {
        const QTextBlock block = document()->findBlock(position);
        return listing_->rows[block.blockNumber()].begin + position - block.position();
    };
    const int begin = offsetOf(textCursor().selectionStart());
    copied->setText(listing_->text.mid(begin, offsetOf(textCursor().selectionEnd()) - begin));
    return copied;
}

bool ListingView::event(QEvent* event) {
    // The document holds colours, so another look means filling it again.
    if (event->type() == QEvent::PaletteChange && listing_ && inkUsed_ != colour(Token::Text)) restart();
    return QPlainTextEdit::event(event);
}

bool ListingView::eventFilter(QObject* watched, QEvent* event) {
    if (watched != gutter_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

void ListingView::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
}

void ListingView::placeGutter() {
    if (!gutter_) return;
    const QString widest = QString::number(std::max(10, listing_ ? listing_->rows.back().line : 0));
    const int width = fontMetrics().horizontalAdvance(widest) + gutterPadding;
    if (viewportMargins().left() != width) setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(viewport()->x() - width, viewport()->y(), width, viewport()->height());
}

void ListingView::paintGutter() {
    if (rowsAdded_ == 0) return;
    QPainter painter(gutter_);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const int top = qRound(blockBoundingGeometry(block).translated(contentOffset()).top());
        if (top > gutter_->height()) break;
        const int row = block.blockNumber();
        const int line = listing_->rows[row].line;
        if (row > 0 && listing_->rows[row - 1].line == line) continue;
        painter.setPen(colour(line == markedLine_ ? Token::Warning : Token::Faint));
        painter.drawText(QRect(0, top, gutter_->width() - gutterPadding, fontMetrics().height()),
                         Qt::AlignRight, QString::number(line));
    }
}

}  // namespace qs::ui
