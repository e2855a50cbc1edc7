#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "text/model_template.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedLayout;

namespace qs::ui {

class Exploration;
class ListingView;
class Notice;
class Segments;

/// The chat template's source beside a rendered sample.
class TemplateTab : public QWidget {
    Q_OBJECT
public:
    explicit TemplateTab(Exploration& exploration);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Rendered;
    QWidget* makeEmptyState();
    QWidget* makeSourceCard();
    QWidget* makeSampleCard();
    void forgetModel();
    void loadModel();
    void showSource();
    void renderSample();
    void showSample(const Rendered& rendered);
    std::string_view source() const;

    Exploration& exploration_;
    bool loaded_ = false;
    std::vector<text::NamedTemplate> templates_;  ///< Views into the model on show.
    std::shared_ptr<const text::MarkedText> prompt_;

    QStackedLayout* pages_;
    QLabel* whyEmpty_;
    QComboBox* names_;
    ListingView* source_;
    QLabel* sourceFacts_;
    Segments* samples_;
    QPushButton* copySample_;
    Notice* error_;
    ListingView* sample_;
    QLabel* sampleFacts_;
    JobLane sourceLane_;
    JobLane sampleLane_;
};

}  // namespace qs::ui
