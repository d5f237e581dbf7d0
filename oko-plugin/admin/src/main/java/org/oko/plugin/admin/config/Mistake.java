package org.oko.plugin.admin.config;

/**
 * Something that the user must correct.
 *
 * @param pointer a JSON pointer into the config that was sent
 * @param line in the file that stands there, or 0
 */
record Mistake(String pointer, int line, String message) {
}
