/** For the login service of AAA 0.21.2. */
package org.oko.plugin.odl.aaa;
