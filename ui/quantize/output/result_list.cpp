#include "quantize/output/result_list.h"

#include <QScrollArea>
#include <QScrollBar>
#include <ranges>

#include "common/sign.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

/// Quants' names differ at their ends, so it is the middle that gives way.
class NameLine : public QLabel {
public:
    explicit NameLine(const QString& name) : name_(name) {
        setTextFormat(Qt::PlainText);
        setAccessibleName(name);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

protected:
    void resizeEvent(QResizeEvent*) override {
        setText(fontMetrics().elidedText(name_, Qt::ElideMiddle, width()));
    }

private:
    QString name_;
};

}  // namespace

ResultList::ResultList() {
    auto* content = new QWidget;
    list_ = makeColumn(content, 0, 6);
    list_->addStretch();
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(content);
    body_ = new NoteOr(area);
    body_->setNote(tr("What you make appears here, ready to explore, compare or chat with."));
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addWidget(makeLabel(tr("Results"), "heading"));
    column->addWidget(body_, 1);
}

void ResultList::add(const std::vector<Made>& files) {
    int place = 0;
    for (const Made& made : files) {
        const auto old =
            std::ranges::find_if(entries_, [&](const auto& entry) { return entry.first.path == made.path; });
        if (old != entries_.end()) {
            delete old->second;
            entries_.erase(old);
        }
        list_->insertWidget(place, entries_.emplace(entries_.begin() + place, made, makeEntry(made))->second);
        ++place;
        body_->setNote({});
        findChild<QScrollArea*>()->verticalScrollBar()->setValue(0);
    }
}

std::vector<Made> ResultList::results() const {
    return std::ranges::to<std::vector>(std::views::keys(entries_));
}

QWidget* ResultList::makeEntry(const Made& made) {
    const QString name = nameOf(made);
    auto* entry = new QFrame;
    setRole(entry, "well");
    entry->setToolTip(plainToolTip(fromPath(made.path)));
    QHBoxLayout* heading = makeRow(nullptr, 0, 6);
    heading->addWidget(new Sign(14, themedIcon(u"check-circle"_qs, Token::Good)));
    heading->addWidget(new NameLine(name.simplified()), 1);

    QHBoxLayout* buttons = makeRow(nullptr, 0, 6);
    const auto offer = [&](const QString& caption, const QString& help, ResultView view) {
        QPushButton* button = makeButton(caption, "small");
        button->setAccessibleName(tr("%1: %2").arg(caption, name));
        button->setToolTip(plainToolTip(help));
        connect(button, &QPushButton::clicked, this, [this, made, view] { emit wanted(made, view); });
        buttons->addWidget(button);
    };
    offer(tr("Explore"), tr("Looks inside it."), ResultView::Explore);
    if (made.isModel && !made.reference.empty())
        offer(tr("Compare"), tr("Shows what it loses against its source."), ResultView::Compare);
    if (made.isModel) offer(tr("Chat"), tr("Runs it."), ResultView::Chat);
    buttons->addStretch();

    QStringList facts{bytesText(made.bytes), made.detail};
    facts.removeAll(QString());
    QVBoxLayout* column = makeColumn(entry, 8, 4);
    column->addLayout(heading);
    column->addWidget(makeLine(joinFacts(facts), "caption"));
    if (!made.notes.isEmpty())
        column->addWidget(makeParagraph(shortened(made.notes.join(u'\n'), 600), "warning"));
    column->addLayout(buttons);
    return entry;
}

QString nameOf(const Made& made) {
    const std::filesystem::path name = made.path.filename();
    return fromPath(name.extension() == ".json" ? made.path.parent_path().filename() / name : name);
}

}  // namespace qs::ui
