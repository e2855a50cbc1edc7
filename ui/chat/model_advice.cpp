#include "chat/model_advice.h"

#include <QFileInfo>

#include "chat/dialogue.h"
#include "common/texts.h"
#include "common/workspace.h"
#include "gguf/source.h"

namespace qs::ui {

ModelAdvice::ModelAdvice(Jobs& jobs, Workspace& workspace, Dialogue& dialogue)
    : Notice(u"modelNotice"_qs, Dismissal::ByUser), workspace_(workspace), dialogue_(dialogue), lane_(jobs) {
    connect(&dialogue, &Dialogue::opened, this, [this] { check(true); });
    const auto withdraw = [this] {
        lane_.abandon();
        hide();
    };
    // Choosing a model, or writing on with one, answers the question.
    connect(&dialogue.replier(), &Replier::begun, this, withdraw);
    connect(&workspace, &Workspace::currentChanged, this, [this, withdraw] {
        if (workspace_.current()) return withdraw();
        check(false);
    });
}

void ModelAdvice::check(bool mayOpen) {
    hide();
    lane_.abandon();
    const QString path = fromUtf8(dialogue_.chat()->header.model.path);
    if (path.isEmpty() || dialogue_.chat()->messages().empty() ||
        (workspace_.current() && workspace_.current()->path == path))
        return;
    // On a lane, as the file may be on a drive that is asleep.
    lane_.start(
        {}, [path](const Progress&) { return QFileInfo(fromPath(gguf::pathOnDisk(toPath(path)))).isFile(); },
        [this, mayOpen](bool isThere) { advise(isThere, mayOpen); });
}

void ModelAdvice::advise(bool isThere, bool mayOpen) {
    const chats::ModelRecord& model = dialogue_.chat()->header.model;
    const QString path = fromUtf8(model.path);
    if (isThere && mayOpen && !workspace_.current()) return workspace_.open({path});

    QString text = tr("This chat was with %1 (%2).")
                       .arg(shortened(fromUtf8(model.name), 60), shortened(fromUtf8(model.quant), 24));
    if (!isThere) text += u' ' + tr("Its file, %1, is gone.").arg(QFileInfo(path).fileName());
    text += u' ' + (workspace_.current() ? tr("New replies come from the model on show.")
                                         : tr("Open a model to go on."));
    say(text);
    if (isThere) offer(tr("Use that model"), [this, path](const QString&) { workspace_.open({path}); });
}

}  // namespace qs::ui
