#include "common/tab_tools.h"

#include <QCoreApplication>
#include <QStackedWidget>
#include <QTabBar>

#include "common/filter_table.h"
#include "common/saver.h"
#include "common/widgets.h"

namespace qs::ui {

void addTabKeys(QWidget* page, QTabBar* tabs, QStackedWidget* views) {
    const auto turn = [tabs](int step) {
        return [tabs, step] {
            tabs->setCurrentIndex((tabs->currentIndex() + step + tabs->count()) % tabs->count());
        };
    };
    page->addAction(QCoreApplication::translate("tabs", "&Next tab"), Qt::CTRL | Qt::Key_PageDown, page,
                    turn(1));
    page->addAction(QCoreApplication::translate("tabs", "&Previous tab"), Qt::CTRL | Qt::Key_PageUp, page,
                    turn(-1));
    page->addAction(QCoreApplication::translate("tabs", "&Filter"), QKeySequence::Find, page, [views] {
        if (auto* table = views->currentWidget()->findChild<FilterTable*>()) table->focusFilter();
    });
}

QLabel* makeReceipt(const Saver& saver) {
    QLabel* receipt = makeLine({}, "caption");
    receipt->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* expiry = new QTimer(receipt);
    expiry->setSingleShot(true);
    QObject::connect(expiry, &QTimer::timeout, receipt, &QLabel::clear);
    QObject::connect(&saver, &Saver::saved, receipt, [receipt, expiry](const QString& fileName) {
        receipt->setText(Saver::tr("Saved %1").arg(fileName));
        expiry->start(8000);
    });
    return receipt;
}

}  // namespace qs::ui
