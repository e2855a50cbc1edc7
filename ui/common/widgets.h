#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

class QProgressBar;

namespace qs::ui {

struct JobStatus;

/// The space between cards, and inside their edges.
constexpr int gap = 12;

/// A role picks a rule of resources/style.qss.
void setRole(QWidget* widget, const char* role);
/// The same for a widget that may be on screen already.
void changeRole(QWidget* widget, const char* role);

/// Never reads its text as HTML. Every label in the window comes from here.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
/// A label that wraps, and never makes the window wider.
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
/// A label of one line that takes the room it is given. What does not fit goes to its tooltip.
QLabel* makeLine(const QString& text = {}, const char* role = "");
QPushButton* makeButton(const QString& text, const char* role = "");
/// A small button that stays on or off.
QPushButton* makeToggle(const QString& text);
/// Puts `text` on the clipboard, and has `button` say so for a moment.
void copyAndConfirm(const QString& text, QPushButton* button);
QProgressBar* makeProgressBar(const QString& accessibleName);
void showProgress(QProgressBar* bar, const JobStatus& status);
/// Lets the wheel scroll the panel that a control is in, instead of changing its value on the way past.
void ignoreWheel(QWidget* control);

/// Layouts with the same margin on each side.
QVBoxLayout* makeColumn(QWidget* owner = nullptr, int margin = 0, int spacing = gap);
QHBoxLayout* makeRow(QWidget* owner = nullptr, int margin = 0, int spacing = gap);
/// Adds a card to `parent` and returns the column inside it.
QVBoxLayout* addCard(QBoxLayout* parent, int stretch = 0);

/// Adds `body` under a heading that folds it. It starts folded. Gives the heading.
QPushButton* addFolded(QVBoxLayout* column, const QString& title, QWidget* body);

/// Asks for existing files. The dialog starts in `folder`.
void askForFiles(QWidget* parent, const QString& title, const QString& folder, bool several,
                 const std::function<void(const QStringList& paths)>& chosen);

/// Has Tab follow the layouts inside `owner`, and not the order in which their controls were made.
void orderTabs(QWidget* owner);

/// Says why a plot is empty.
void paintNote(QPainter& painter, const QRect& area, const QString& note);

/// The small square that stands for a colour in legends and tables, at the start of `line`.
constexpr int swatchWidth = 15;
void paintSwatch(QPainter& painter, const QRect& line, const QColor& fill);

}  // namespace qs::ui
