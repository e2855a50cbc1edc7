#pragma once

#include <QAbstractScrollArea>
#include <functional>

#include "common/model.h"
#include "explore/map/fill.h"

namespace qs::ui {

/// A picture of a file's tensors that scrolls, and selects by mouse and keyboard. Its owner gives it the
/// colours, the details and the selection. Tensors go by their index in the file.
class TensorView : public QAbstractScrollArea {
    Q_OBJECT
public:
    using Tensors = std::vector<int>;
    using Describer = std::function<QString(const Tensors&)>;

    /// Forgets the fills and the selection.
    void setModel(ModelPtr model);
    bool shows(const ModelPtr& model) const { return model == model_; }
    /// One for each tensor.
    void setFills(std::vector<Fill> fills);
    void setSelection(int current, const Tensors& selection);
    /// Gives the plain text for a tooltip.
    void setDescriber(Describer describer) { describer_ = std::move(describer); }

    /// Where a tensor is in the viewport.
    QRect viewportArea(int tensor) const;
    /// The size of everything, and a part of it painted as if nothing were scrolled or selected.
    QSize wholeSize() const { return {viewport()->width(), height_}; }
    void paintPlain(QPainter& painter, const QRect& part) const;

signals:
    void selected(int current, const std::vector<int>& selection);

protected:
    /// What is under the pointer.
    struct Target {
        Tensors tensors = {};
        QRect area = {};
        QString title = {};  ///< For what is not just a tensor.
    };

    /// What a painting is of. Positions here and below are in the whole, not in the viewport.
    struct Scene {
        QRect part;
        int current = -1;
        bool fadeUnselected = false;
    };

    TensorView();

    /// These are only called while there is a model.
    virtual void rebuild() = 0;
    /// Returns the height that it takes, which may be more than `room` has.
    virtual int arrange(QSize room) = 0;
    virtual void paint(QPainter& painter, const Scene& scene) const = 0;
    virtual Target targetAt(QPoint position) const = 0;
    /// Empty for a tensor that is not drawn.
    virtual QRect areaOf(int tensor) const = 0;
    /// Where an arrow key, Home or End leads; `tensor` itself at an edge.
    virtual int neighbour(int tensor, int key) const = 0;
    /// What a selection from one tensor to another covers.
    virtual Tensors between(int from, int to) const = 0;

    const Model& model() const { return *model_; }
    int current() const { return current_; }
    int scrolled() const;
    const Fill& fillOf(int tensor) const { return fills_[tensor]; }
    bool isSelected(int tensor) const { return selected_[tensor]; }
    void paintCurrent(QPainter& painter, const QRect& area) const;
    static constexpr double fadedOpacity = 0.35;

    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void fit();
    void reveal(int tensor);
    void choose(const Tensors& tensors, Qt::KeyboardModifiers modifiers);
    void hover(const QRect& area);
    Target targetUnder(QPoint viewportPosition) const;

    ModelPtr model_;
    std::vector<Fill> fills_;
    Describer describer_;
    std::vector<bool> selected_;
    bool severalSelected_ = false;
    int current_ = -1;
    int anchor_ = -1;  ///< Where a selection with Shift starts.
    bool extending_ = false;
    QRect hovered_;
    int height_ = 0;
};

}  // namespace qs::ui
