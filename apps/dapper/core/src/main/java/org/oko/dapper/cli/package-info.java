/** {@code oko diagnose}. It runs outside the controller, which has no command-line library. */
package org.oko.dapper.cli;
