#include "compare/parts.h"

#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QScrollArea>

#include "common/texts.h"
#include "common/widgets.h"
#include "explore/map/tensor_view.h"

namespace qs::ui {

QIcon swatchIcon(const QColor& fill) {
    constexpr int side = 10;
    constexpr int scale = 4;  // Sharp on any screen.
    QPixmap picture(side * scale, side * scale);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.scale(scale, scale);
    paintSwatch(painter, {0, 0, side, side}, fill);
    painter.end();
    QIcon icon(picture);
    icon.addPixmap(picture, QIcon::Selected);
    return icon;
}

QPushButton* makeMenuButton(const QString& text, const std::function<void(QMenu*)>& fill, const char* role) {
    QPushButton* button = makeButton(text, role);
    auto* menu = new QMenu(button);
    menu->setToolTipsVisible(true);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill] {
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        menu->clear();
        fill(menu);
    });
    button->setMenu(menu);
    return button;
}

QAction* addChoice(QMenu* menu, const QString& caption, bool chosen, const std::function<void()>& action) {
    QAction* entry = menu->addAction(plainCaption(caption), menu, action);
    entry->setCheckable(chosen);
    entry->setChecked(chosen);
    return entry;
}

QTableWidget* makeSmallTable(const QString& accessibleName) {
    auto* table = new QTableWidget;
    setRole(table, "small");
    table->setAccessibleName(accessibleName);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTextElideMode(Qt::ElideMiddle);
    table->setIconSize({10, 10});
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 9);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setSectionsClickable(false);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->horizontalHeader()->setMinimumSectionSize(1);
    return table;
}

void setHeadings(QTableWidget* table, const QList<std::pair<QString, QString>>& titlesAndTips) {
    table->setColumnCount(static_cast<int>(titlesAndTips.size()));
    for (int column = 0; column < titlesAndTips.size(); ++column) {
        const auto& [title, tip] = titlesAndTips[column];
        auto* heading = new QTableWidgetItem(title);
        heading->setTextAlignment(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
        if (!tip.isEmpty()) heading->setToolTip(plainToolTip(tip));
        table->setHorizontalHeaderItem(column, heading);
    }
    table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
}

QTableWidgetItem* setCell(QTableWidget* table, int row, int column, const QString& text, const QString& tip) {
    if (!table->item(row, column)) table->setItem(row, column, new QTableWidgetItem);
    QTableWidgetItem* item = table->item(row, column);
    item->setText(text);
    item->setToolTip(tip.isEmpty() ? tip : plainToolTip(tip));
    item->setTextAlignment(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
    return item;
}

int widthNeeded(const QTableWidget* table, int column) {
    constexpr int padding = 16;
    const QFontMetrics metrics = table->fontMetrics();
    int width = metrics.horizontalAdvance(table->horizontalHeaderItem(column)->text()) + padding;
    for (int row = 0; row < table->rowCount(); ++row) {
        if (const QWidget* widget = table->cellWidget(row, column))
            width = std::max(width, widget->sizeHint().width());
        if (const QTableWidgetItem* item = table->item(row, column))
            width = std::max(width, metrics.horizontalAdvance(item->text()) + padding);
    }
    return width;
}

QHBoxLayout* fillSideBySide(QScrollArea* area) {
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* cards = new QWidget;
    QHBoxLayout* row = makeRow(cards);
    area->setWidget(cards);
    return row;
}

void selectByName(TensorView& map, const Model& model, const std::string& name) {
    const gguf::Tensor* tensor = model.file->find(name);
    if (!tensor) return map.setSelection(-1, {});
    const auto index = static_cast<int>(tensor - model.file->tensors().data());
    map.setSelection(index, {index});
}

CardHeading::CardHeading(const QIcon& icon, const QString& label, QLabel* status) : icon_(makeLabel()) {
    QHBoxLayout* row = makeRow(this, 0, 6);
    row->addWidget(icon_);
    row->addWidget(makeLine(label, "heading"), 1);
    row->addWidget(status);
    setIcon(icon);
}

void CardHeading::setIcon(const QIcon& icon) {
    icon_->setPixmap(icon.pixmap(12, 12));
}

NoteOr::NoteOr(QWidget* content) : note_(makeParagraph({}, "muted")) {
    note_->setAlignment(Qt::AlignCenter);
    note_->setMargin(gap);
    note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    addWidget(content);
    addWidget(note_);
}

void NoteOr::setNote(const QString& note) {
    note_->setText(shortened(note, 1000));
    setCurrentIndex(note.isEmpty() ? 0 : 1);
}

}  // namespace qs::ui
