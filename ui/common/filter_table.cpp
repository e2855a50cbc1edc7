#include "common/filter_table.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>

#include "common/table_model.h"
#include "common/table_selection.h"
#include "common/table_view.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

QMenu* makeMenu(QWidget* owner) {
    auto* menu = new QMenu(owner);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return menu;
}

}  // namespace

FilterTable::FilterTable(Jobs& jobs, const QString& accessibleName, const QList<TableColumn>& columns)
    : model_(new TableModel(columns)),
      selection_(new TableSelection(*model_)),
      view_(new TableView(*model_, *selection_)),
      filter_(new QLineEdit),
      count_(makeLabel({}, "muted")),
      controls_(makeRow()),
      copy_(view_->addAction(tr("&Copy"), QKeySequence::Copy, this, &FilterTable::copySelection)),
      arranging_(jobs),
      copying_(jobs) {
    model_->setParent(view_);
    copy_->setShortcutContext(Qt::WidgetShortcut);
    filter_->setAccessibleName(tr("Filter: %1").arg(accessibleName));
    filter_->setClearButtonEnabled(true);
    filter_->installEventFilter(this);
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        rearrange(text.isEmpty() ? Scroll::ToCurrentRow : Scroll::ToTop);
    });

    view_->setAccessibleName(accessibleName);
    view_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view_, &QWidget::customContextMenuRequested, this, &FilterTable::openRowMenu);
    connect(view_, &TableView::rowActivated, this, &FilterTable::rowActivated);
    connect(view_, &TableView::typed, this, [this](const QString& text) {
        if (text.trimmed().isEmpty() || !text.front().isPrint()) return;
        focusFilter();
        filter_->insert(text);
    });
    connect(selection_, &TableSelection::chosenByUser, this, &FilterTable::selectionChanged);

    QHeaderView* header = view_->horizontalHeader();
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { rearrange(Scroll::ToTop); });
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QWidget::customContextMenuRequested, this, [this, header](const QPoint& place) {
        QMenu* menu = makeMenu(this);
        addColumnChoices(menu);
        menu->popup(header->mapToGlobal(place));
    });

    controls_->addWidget(filter_, 1);
    controls_->addWidget(count_);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->addLayout(controls_);
    column->addWidget(view_, 1);
    setFocusProxy(view_);
    showCount();
}

void FilterTable::setRows(TableRowsPtr rows) {
    model_->reset(std::move(rows), {});
    selection_->setRows(-1, {});
    rearrange(Scroll::ToTop);
    if (arranging_.busy()) showCount();
}

void FilterTable::updateRows(TableRowsPtr rows) {
    model_->setCells(std::move(rows));
    // Starting over at each update could keep a long sort from ever finishing.
    cellsAreNewer_ = true;
    if (!arranging_.busy()) rearrange(Scroll::Stay);
}

void FilterTable::setPlaceholders(const QString& filter, const QString& noRows) {
    filter_->setPlaceholderText(filter);
    noRows_ = noRows;
    showCount();
}

void FilterTable::addControl(QWidget* control) {
    controls_->addWidget(control);
}

void FilterTable::setColumnShown(int column, bool shown) {
    view_->setColumnShown(column, shown);
}

void FilterTable::setGrouped(bool grouped) {
    grouped_ = grouped;
    rearrange(Scroll::ToCurrentRow);
}

void FilterTable::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void FilterTable::clearQuery() {
    filter_->clear();
    view_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
}

const std::vector<int>& FilterTable::shownRows() const {
    return model_->order().rows;
}

void FilterTable::copyShownRows() {
    copy(shownRows());
}

int FilterTable::currentRow() const {
    return selection_->currentRow();
}

std::vector<int> FilterTable::selectedRows() const {
    return selection_->rows();
}

void FilterTable::select(int current, const std::vector<int>& rows) {
    selection_->setRows(current, rows);
    model_->expandGroupOf(current);
    view_->showSelection();
    view_->scrollToCurrentRow();
}

bool FilterTable::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::KeyPress || model_->rowCount() == 0) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key != Qt::Key_Down && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
    view_->setFocus();
    view_->setCurrentIndex(model_->index(0, 0));
    return true;
}

void FilterTable::rearrange(Scroll scroll) {
    arranging_.abandon();
    cellsAreNewer_ = false;
    const QHeaderView* header = view_->horizontalHeader();
    const TableQuery query{.filter = filter_->text(),
                           .sortColumn = header->sortIndicatorSection(),
                           .descending = header->sortIndicatorOrder() == Qt::DescendingOrder,
                           .grouped = grouped_};
    const auto show = [this, scroll](const TableOrder& order) {
        model_->setOrder(order);
        if (scroll != Scroll::Stay) view_->scrollToTop();
        if (scroll == Scroll::ToCurrentRow) view_->scrollToCurrentRow();
        showCount();
        if (cellsAreNewer_) rearrange(Scroll::Stay);
    };
    const TableRowsPtr& rows = model_->rows();
    if (!rows) return show({});
    if (query.changesNothing()) return show(arrange(*rows, query));
    arranging_.start(
        {}, [rows, query](const Progress& progress) { return arrange(*rows, query, progress); }, show,
        [this](const Failure& failure) {
            model_->setOrder({});
            view_->setEmptyText(failure.text);
        });
}

void FilterTable::showCount() {
    const int all = model_->rows() ? model_->rows()->count() : 0;
    count_->setText(tr("%1 of %2").arg(numberText(std::ssize(shownRows())), numberText(all)));
    count_->setVisible(!filter_->text().isEmpty());
    view_->setEmptyText(all == 0 ? noRows_ : arranging_.busy() ? QString() : tr("No matches"));
}

void FilterTable::copy(std::vector<int> rows) {
    if (rows.empty()) return;
    QList<int> columns;
    for (int column = 0; column < model_->columnCount(); ++column) {
        if (!view_->isColumnHidden(column)) columns << column;
    }
    copying_.start(
        {},
        [cells = model_->rows(), rows = std::move(rows), columns](const Progress& progress) {
            QString text;
            for (const int row : rows) {
                progress.throwIfCancelled();
                for (const int column : columns) text.append(cells->copiedText(row, column)).append(u'\t');
                text.back() = u'\n';
                throwIfTooMuchToCopy(text.size());
            }
            text.chop(1);
            return text;
        },
        [](const QString& text) { QGuiApplication::clipboard()->setText(text); },
        [this](const Failure& failure) {
            count_->setText(failure.text);
            count_->show();
        });
}

void FilterTable::copySelection() {
    std::vector<int> rows = shownRows();
    std::erase_if(rows, [this](int row) { return !selection_->holds(row); });
    copy(std::move(rows));
}

void FilterTable::openRowMenu(const QPoint& place) {
    QMenu* menu = makeMenu(this);
    menu->addAction(copy_);
    emit menuOpening(menu);
    menu->addSeparator();
    if (grouped_) {
        menu->addAction(tr("Collapse all"), this, [this] { model_->setAllCollapsed(true); });
        menu->addAction(tr("Expand all"), this, [this] { model_->setAllCollapsed(false); });
    }
    // The keyboard cannot reach the headings.
    addSortChoices(menu->addMenu(tr("&Sort by")));
    addColumnChoices(menu->addMenu(tr("C&olumns")));
    menu->popup(view_->viewport()->mapToGlobal(place));
}

void FilterTable::addColumnChoices(QMenu* menu) {
    menu->setToolTipsVisible(true);
    for (int column = 1; column < model_->columnCount(); ++column) {
        QAction* choice = menu->addAction(model_->columns()[column].title);
        choice->setToolTip(model_->columns()[column].tip);
        choice->setCheckable(true);
        choice->setChecked(!view_->isColumnHidden(column));
        connect(choice, &QAction::toggled, this,
                [this, column](bool shown) { setColumnShown(column, shown); });
    }
}

void FilterTable::addSortChoices(QMenu* menu) {
    QHeaderView* header = view_->horizontalHeader();
    for (int column = -1; column < model_->columnCount(); ++column) {
        if (column >= 0 && view_->isColumnHidden(column)) continue;
        const bool inUse = column == header->sortIndicatorSection();
        const bool reverses = inUse && header->sortIndicatorOrder() == Qt::AscendingOrder;
        QAction* choice =
            menu->addAction(column < 0 ? tr("Original order") : model_->columns()[column].title);
        choice->setCheckable(true);
        choice->setChecked(inUse);
        connect(choice, &QAction::triggered, header, [=] {
            header->setSortIndicator(column, reverses ? Qt::DescendingOrder : Qt::AscendingOrder);
        });
    }
}

}  // namespace qs::ui
