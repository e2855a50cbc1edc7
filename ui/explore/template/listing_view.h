#pragma once

#include <QPlainTextEdit>
#include <QTimer>

#include "explore/template/listing.h"

namespace qs::ui {

/// Shows a listing, filling in a little at a time so that no size blocks the window.
class ListingView : public QPlainTextEdit {
    Q_OBJECT
public:
    enum class Numbers : uint8_t { Shown, Hidden };

    ListingView(const QString& accessibleName, Numbers numbers);

    /// Null clears it.
    void setListing(std::shared_ptr<const Listing> listing);
    /// Highlights a line and scrolls to it, as soon as it is there. 0 for none.
    void markLine(int line);

    static QTextCharFormat formatOf(Listing::Style style);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    /// Without the breaks that long lines were given.
    QMimeData* createMimeDataFromSelection() const override;

private:
    void restart();
    void addRows();
    void showMark();
    void placeGutter();
    void paintGutter();

    std::shared_ptr<const Listing> listing_;
    size_t rowsAdded_ = 0;
    int markedLine_ = 0;
    QColor inkUsed_;
    QWidget* gutter_ = nullptr;
    QTimer filler_;
};

}  // namespace qs::ui
