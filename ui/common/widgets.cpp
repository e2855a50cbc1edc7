#include "common/widgets.h"

#include <QClipboard>
#include <QEvent>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPainter>
#include <QProgressBar>
#include <QStyle>

#include "common/jobs.h"
#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

template <class Layout>
Layout* makeLayout(QWidget* owner, int margin, int spacing) {
    auto* layout = new Layout(owner);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    return layout;
}

class WheelFilter : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::Wheel) return false;
        event->ignore();
        return true;
    }
};

class Line : public QLabel {
protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine, fitted());
    }

    bool event(QEvent* event) override {
        if (event->type() == QEvent::ToolTip)
            setToolTip(fitted() == text() ? QString() : plainToolTip(text()));
        return QLabel::event(event);
    }

private:
    QString fitted() const {
        return fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
    }
};

QLabel* setUp(QLabel* label, const QString& text, const char* role) {
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setRole(label, role);
    return label;
}

void listControls(const QLayout* layout, QWidgetList& controls) {
    for (int index = 0; layout && index < layout->count(); ++index) {
        QLayoutItem* item = layout->itemAt(index);
        QWidget* widget = item->widget();
        if (widget && (widget->focusPolicy() & Qt::TabFocus)) controls << widget;
        listControls(widget ? widget->layout() : item->layout(), controls);
    }
}

}  // namespace

void setRole(QWidget* widget, const char* role) {
    widget->setProperty("role", QLatin1String(role));
}

void changeRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() == QLatin1String(role)) return;
    setRole(widget, role);
    widget->style()->polish(widget);
}

QLabel* makeLabel(const QString& text, const char* role) {
    return setUp(new QLabel, text, role);
}

QLabel* makeLine(const QString& text, const char* role) {
    QLabel* label = setUp(new Line, text, role);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QPushButton* makeButton(const QString& text, const char* role) {
    auto* button = new QPushButton(text);
    // A click leaves the focus in the text being typed.
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoDefault(true);
    setRole(button, role);
    return button;
}

QPushButton* makeToggle(const QString& text) {
    QPushButton* button = makeButton(text, "toggle");
    button->setCheckable(true);
    return button;
}

void copyAndConfirm(const QString& text, QPushButton* button) {
    QGuiApplication::clipboard()->setText(text);
    const QString confirmation = QGuiApplication::translate("widgets", "Copied");
    if (button->text() == confirmation) return;
    QTimer::singleShot(1500, button, [button, caption = button->text()] { button->setText(caption); });
    button->setMinimumWidth(button->width());
    button->setText(confirmation);
}

QProgressBar* makeProgressBar(const QString& accessibleName) {
    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->setAccessibleName(accessibleName);
    return bar;
}

void showProgress(QProgressBar* bar, const JobStatus& status) {
    constexpr int steps = 1000;
    bar->setMaximum(status.total == 0 ? 0 : steps);
    if (status.total == 0) return;
    const double share = static_cast<double>(status.done) / static_cast<double>(status.total);
    bar->setValue(qRound(steps * std::min(share, 1.0)));
}

void ignoreWheel(QWidget* control) {
    control->setFocusPolicy(Qt::StrongFocus);
    control->installEventFilter(new WheelFilter(control));
}

QVBoxLayout* makeColumn(QWidget* owner, int margin, int spacing) {
    return makeLayout<QVBoxLayout>(owner, margin, spacing);
}

QHBoxLayout* makeRow(QWidget* owner, int margin, int spacing) {
    return makeLayout<QHBoxLayout>(owner, margin, spacing);
}

QVBoxLayout* addCard(QBoxLayout* parent, int stretch) {
    auto* card = new QFrame;
    setRole(card, "card");
    parent->addWidget(card, stretch);
    return makeColumn(card, gap, 8);
}

QPushButton* addFolded(QVBoxLayout* column, const QString& title, QWidget* body) {
    QPushButton* heading = makeButton(title, "section");
    heading->setCheckable(true);
    heading->setIconSize({11, 11});
    column->addWidget(heading);
    column->addWidget(body);
    const auto unfold = [heading, body](bool shown) {
        heading->setIcon(themedIcon(shown ? u"chevron-down"_qs : u"chevron-right"_qs));
        body->setVisible(shown);
    };
    QObject::connect(heading, &QPushButton::toggled, body, unfold);
    unfold(false);
    return heading;
}

void askForFiles(QWidget* parent, const QString& title, const QString& folder, bool several,
                 const std::function<void(const QStringList&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(several ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, chosen);
    dialog->open();
}

void orderTabs(QWidget* owner) {
    QWidgetList controls;
    listControls(owner->layout(), controls);
    for (qsizetype index = 1; index < controls.size(); ++index)
        QWidget::setTabOrder(controls[index - 1], controls[index]);
}

void paintNote(QPainter& painter, const QRect& area, const QString& note) {
    painter.setPen(colour(Token::Muted));
    painter.drawText(area, Qt::AlignCenter | Qt::TextWordWrap, note);
}

void paintSwatch(QPainter& painter, const QRect& line, const QColor& fill) {
    constexpr int side = 9;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRect(line.left(), line.top() + (line.height() - side + 1) / 2, side, side), 2,
                            2);
    painter.restore();
}

}  // namespace qs::ui
