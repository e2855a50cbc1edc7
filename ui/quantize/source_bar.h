#pragma once

#include <QFrame>

#include "quantize/source.h"

class QLabel;
class QMenu;
class QPushButton;

namespace qs::ui {

class Sign;

/// Names the source, with a menu of the others.
class SourceBar : public QFrame {
    Q_OBJECT
public:
    explicit SourceBar(const std::function<void(QMenu*)>& fillMenu);

    void setSource(const SourcePtr& source);

signals:
    void conversionChosen(quant::Type type);

private:
    QString facts() const;

    SourcePtr source_;
    Sign* icon_;
    QLabel* name_;
    QLabel* facts_;
    QPushButton* conversion_;
};

}  // namespace qs::ui
