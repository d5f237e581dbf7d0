/** The app's offline command. It imports the core, and nothing imports it. */
package org.oko.antiddos.cli;
