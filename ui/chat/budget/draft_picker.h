#pragma once

#include <QWidget>

#include "runtime/context_options.h"

class QComboBox;

namespace qs::ui {

/// Where guesses at the next tokens come from.
class DraftPicker : public QWidget {
    Q_OBJECT
public:
    DraftPicker();

    /// `folder` is where the search for a draft model starts.
    void setDrafting(const runtime::Drafting& drafting, bool hasPredictionLayer, const QString& folder);

signals:
    void chosen(const qs::runtime::Drafting& drafting);

private:
    void pick(int index);

    QComboBox* box_;
    std::vector<runtime::Drafting> choices_;  ///< For all of its entries but the last, which asks for a file.
    int current_ = 0;
    QString folder_;
};

}  // namespace qs::ui
