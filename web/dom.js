// Whatever comes from a game or an agent enters the page through these, as text.

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

/**
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Replaces only the children that differ, so that a click or a selection survives the next report.
 * @param {Node} parent
 * @param {Node[]} children
 */
function setChildren(parent, children) {
    children.forEach((child, index) => {
        const old = parent.childNodes[index];
        if (!old) parent.appendChild(child);
        else if (old.isEqualNode(child)) return;
        else if (old.hasChildNodes() && old.cloneNode().isEqualNode(child.cloneNode())) setChildren(old, [...child.childNodes]);
        else old.replaceWith(child);
    });
    while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * Keeps a list at its end while it changes, unless the reader has scrolled up.
 * @param {HTMLElement} list
 * @param {Node[]} children
 */
function setGrowingList(list, children) {
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
    setChildren(list, children);
    if (atEnd) list.scrollTop = list.scrollHeight;
}
