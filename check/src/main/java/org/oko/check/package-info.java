/** What {@code oko check} runs: the apps themselves, on the testkit's host. Nothing imports it. */
package org.oko.check;
