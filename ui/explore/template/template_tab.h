#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// The chat template's source beside a rendered sample.
class TemplateTab : public QWidget {
    Q_OBJECT
public:
    explicit TemplateTab(Exploration& exploration);
};

}  // namespace qs::ui
