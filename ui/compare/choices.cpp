#include "compare/choices.h"

#include <QCoreApplication>
#include <QDir>
#include <QMenu>

#include "ask/stored_chats.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "runtime/context_options.h"

namespace qs::ui {
namespace {

constexpr uint64_t shortestContext = 512;
constexpr uint64_t longestContext = 1 << 20;

struct Choices {
    Q_DECLARE_TR_FUNCTIONS(Choices)
};

int longestFor(uint64_t trained) {
    return static_cast<int>(trained > 0 ? std::min(trained, longestContext) : longestContext);
}

}  // namespace

TextSource bundledTextSource() {
    return {Choices::tr("bundled"), compare::bundledText};
}

void addTextChoices(QMenu* menu, QWidget* owner, const QString& chosenName,
                    const std::function<void(const TextSource&)>& choose) {
    const auto offer = [&](const QString& caption, const TextSource& source) {
        addChoice(menu, caption, chosenName == source.name, [choose, source] { choose(source); });
    };
    offer(Choices::tr("Bundled: prose, code and several languages"), bundledTextSource());
    offer(Choices::tr("My chats"), {Choices::tr("my chats"), ask::storedChatsText});
    menu->addAction(Choices::tr("A text &file…"), owner, [owner, choose] {
        askForFiles(owner, Choices::tr("Choose a text"), QDir::homePath(), false,
                    [choose](const QStringList& paths) {
                        choose({QFileInfo(paths.value(0)).fileName(),
                                [path = toPath(paths.value(0))] { return compare::readSampleText(path); }});
                    });
    });
}

void addContextChoices(QMenu* menu, uint64_t trained, int chosen, const std::function<void(int)>& choose) {
    const int longest = longestFor(trained);
    for (int step = shortestContext;; step *= 2) {
        const int length = std::min(step, longest);
        addChoice(menu, Choices::tr("%1 tokens").arg(numberText(length)), length == chosen,
                  [choose, length] { choose(length); });
        if (step >= longest) break;
    }
}

int usualContext(uint64_t trained) {
    return runtime::defaultLength(longestFor(trained));
}

}  // namespace qs::ui
