#pragma once

#include "explore/map/legend.h"
#include "explore/map/tensor_view.h"

namespace qs::ui {

/// Each shard's bytes from first to last, wrapped like lines of text, all on one scale.
class ByteLayout : public TensorView {
    Q_OBJECT
public:
    ByteLayout();

    /// For what is drawn besides tensors.
    std::vector<Legend::Entry> legend() const;

protected:
    void rebuild() override;
    int arrange(QSize room) override;
    void paint(QPainter& painter, const Scene& scene) const override;
    Target targetAt(QPoint position) const override;
    QRect areaOf(int tensor) const override;
    int neighbour(int tensor, int key) const override;
    Tensors between(int from, int to) const override;

private:
    static constexpr int header = -1;
    static constexpr int padding = -2;

    /// The pieces of a shard follow each other without gaps.
    struct Piece {
        int shard;
        int tensor;  ///< Or `header` or `padding`.
        uint64_t start;
        uint64_t end;
    };
    struct Strip {
        QString name;
        uint64_t present;  ///< Less than `needed` if the shard is cut off.
        uint64_t needed;
        int firstPiece;
        int endPiece;
        int rows = 0;
        int top = 0;  ///< Its caption is above.
    };

    void addShard(int shard, Tensors tensors);
    int stripAt(int y) const;
    int rowsEnd(const Strip& strip) const { return strip.top + strip.rows * rowHeight_; }
    int pieceAt(const Strip& strip, uint64_t offset) const;
    uint64_t offsetAt(int row, int x) const;
    /// The part of a row that the bytes from `start` to `end` take, a pixel at least.
    QRect span(const Strip& strip, int row, uint64_t start, uint64_t end) const;
    int rowOf(const Strip& strip, uint64_t offset) const;
    QString describe(const Piece& piece) const;
    void paintRow(QPainter& painter, const Strip& strip, int row, const Scene& scene) const;

    std::vector<Piece> pieces_;
    std::vector<int> pieceIndices_;  ///< By tensor; -1 for one whose offset is impossible.
    std::vector<Strip> strips_;
    uint64_t rowBytes_ = 1;
    int left_ = 0;
    int width_ = 1;
    int rowHeight_ = 1;
    int captionHeight_ = 0;
};

}  // namespace qs::ui
