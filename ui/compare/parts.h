#pragma once

// Small widgets that several views of the Compare page use.

#include <QIcon>
#include <QStackedWidget>
#include <QTableWidget>

class QHBoxLayout;
class QLabel;
class QMenu;
class QPushButton;
class QScrollArea;

namespace qs::ui {

class TensorView;
struct Model;

QIcon swatchIcon(const QColor& fill);

/// A button whose menu is filled by `fill` each time that it opens.
QPushButton* makeMenuButton(const QString& text, const std::function<void(QMenu*)>& fill,
                            const char* role = "menuButton");
/// Adds an entry that is ticked if `chosen`. The caption may be outside text.
QAction* addChoice(QMenu* menu, const QString& caption, bool chosen, const std::function<void()>& action);

/// A table for a few rows, which need no filter. Its first column takes the spare width.
QTableWidget* makeSmallTable(const QString& accessibleName);
/// Columns after the first hold figures, and align right.
void setHeadings(QTableWidget* table, const QList<std::pair<QString, QString>>& titlesAndTips);
QTableWidgetItem* setCell(QTableWidget* table, int row, int column, const QString& text,
                          const QString& tip = {});

/// Tighter than Qt's own measure, which leaves room for a sort arrow.
int widthNeeded(const QTableWidget* table, int column);

/// Empties `area`, and gives the row for its new cards. They scroll sideways if they are too many.
QHBoxLayout* fillSideBySide(QScrollArea* area);

/// Selects the model's tensor of that name on its map, or none.
void selectByName(TensorView& map, const Model& model, const std::string& name);

/// The top line of a variant's card: its colour and name, and `status` at the right.
class CardHeading : public QWidget {
public:
    CardHeading(const QIcon& icon, const QString& label, QLabel* status);

    void setIcon(const QIcon& icon);

private:
    QLabel* icon_;
};

/// Shows its content, or else a note that says why there is none.
class NoteOr : public QStackedWidget {
public:
    explicit NoteOr(QWidget* content);

    /// An empty note brings the content back.
    void setNote(const QString& note);

private:
    QLabel* note_;
};

}  // namespace qs::ui
