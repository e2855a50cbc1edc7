#include "explore/health/finding_view.h"

#include <QAbstractListModel>
#include <QListView>
#include <QPainter>
#include <QScrollBar>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int mostRowsShown = 6;
constexpr size_t longestName = 200;

}  // namespace

StatusSign::StatusSign(int side) {
    setFixedSize(side, side);
}

void StatusSign::setSeverity(std::optional<analysis::Severity> severity) {
    using enum analysis::Severity;
    icon_ = !severity             ? themedIcon(u"check-circle"_qs, Token::Good)
            : severity == Problem ? themedIcon(u"x-circle"_qs, Token::Danger)
            : severity == Warning ? themedIcon(u"exclamation-triangle"_qs, Token::Warning)
                                  : themedIcon(u"info-circle"_qs, Token::Muted);
    setAccessibleName(severity ? fromUtf8(analysis::severityName(*severity)) : FindingView::tr("Good"));
    setToolTip(accessibleName());
    update();
}

void StatusSign::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    icon_.paint(&painter, rect());
}

class AffectedTensors : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    const analysis::Finding* finding() const { return finding_.get(); }
    void setFinding(std::shared_ptr<const analysis::Finding> finding) {
        beginResetModel();
        finding_ = std::move(finding);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() || !finding_ ? 0 : static_cast<int>(finding_->tensors.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) return {};
        const analysis::AffectedTensor& tensor = finding_->tensors[index.row()];
        if (role == Qt::DisplayRole) {
            const QString name = fromUtf8(std::string_view(tensor.name).substr(0, longestName)).simplified();
            return tensor.detail.empty() ? name : joinFacts({name, fromUtf8(tensor.detail)});
        }
        if (role == Qt::ForegroundRole) return colour(tensor.index < 0 ? Token::Text : Token::Link);
        if (role == Qt::ToolTipRole && tensor.index >= 0) return FindingView::tr("Show this tensor");
        return {};
    }

private:
    std::shared_ptr<const analysis::Finding> finding_;
};

FindingView::FindingView()
    : sign_(new StatusSign(16)),
      title_(makeParagraph({}, "heading")),
      count_(makeLabel({}, "caption")),
      text_(makeParagraph()),
      advice_(makeParagraph({}, "muted")),
      tensors_(new AffectedTensors(this)),
      list_(new QListView) {
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setRole(list_, "links");
    list_->setModel(tensors_);
    list_->setFont(fixedFont());
    list_->setUniformItemSizes(true);
    list_->setLayoutMode(QListView::Batched);
    list_->setBatchSize(10'000);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto choose = [this](const QModelIndex& row) {
        const int tensor = tensors_->finding()->tensors[row.row()].index;
        if (tensor >= 0) emit tensorChosen(tensor);
    };
    connect(list_, &QListView::clicked, this, choose);
    connect(list_, &QListView::activated, this, choose);

    QHBoxLayout* heading = makeRow();
    heading->addWidget(title_, 1);
    heading->addWidget(count_);
    QVBoxLayout* words = makeColumn(nullptr, 0, 4);
    words->addLayout(heading);
    words->addWidget(text_);
    words->addWidget(advice_);
    words->addWidget(list_);
    QHBoxLayout* row = makeRow(this, 0, 10);
    row->addWidget(sign_, 0, Qt::AlignTop);
    row->addLayout(words, 1);
}

void FindingView::setFinding(std::shared_ptr<const analysis::Finding> finding) {
    const int rows = static_cast<int>(finding->tensors.size());
    sign_->setSeverity(finding->severity);
    title_->setText(fromUtf8(finding->title));
    count_->setText(rows > 1 ? tr("%1 tensors").arg(numberText(rows)) : QString());
    text_->setText(fromUtf8(finding->text).simplified());
    advice_->setText(fromUtf8(finding->advice));
    advice_->setVisible(!finding->advice.empty());
    list_->setAccessibleName(tr("Tensors affected: %1").arg(title_->text()));

    const bool same = tensors_->finding() && tensors_->finding()->id == finding->id;
    const int current = list_->currentIndex().row();
    const int scrolled = list_->verticalScrollBar()->value();
    tensors_->setFinding(std::move(finding));
    list_->setVisible(rows > 0);
    if (rows == 0) return;
    list_->ensurePolished();
    list_->setFixedHeight(std::min(rows, mostRowsShown) * list_->sizeHintForRow(0) + 2 * list_->frameWidth());
    if (!same) return;
    list_->setCurrentIndex(tensors_->index(current));
    list_->verticalScrollBar()->setValue(scrolled);
}

}  // namespace qs::ui
