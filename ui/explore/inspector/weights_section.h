#pragma once

#include "explore/inspector/section.h"
#include "explore/inspector/subject.h"

namespace qs::ui {

class HeatMapView;
class MatrixPicker;
class Jobs;

/// The heat map of a tensor, or of one of its experts.
class WeightsSection : public Section {
    Q_OBJECT
public:
    explicit WeightsSection(Jobs& jobs);

    void setSubject(const Subject& subject);
    HeatMapView* map() const { return map_; }

private:
    void showMatrix();

    HeatMapView* map_;
    MatrixPicker* matrix_;
    Subject subject_;
};

}  // namespace qs::ui
