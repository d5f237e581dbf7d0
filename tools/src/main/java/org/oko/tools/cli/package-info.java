/** The entry point of {@code ./oko}, which finds each command in the module that owns it. */
package org.oko.tools.cli;
