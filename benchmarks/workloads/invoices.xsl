<?xml version="1.0"?>
<!-- Renders orders as HTML invoices, sorted by region and customer. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:template match="/orders">
    <html>
      <body>
        <xsl:apply-templates select="order">
          <xsl:sort select="region"/>
          <xsl:sort select="customer"/>
        </xsl:apply-templates>
      </body>
    </html>
  </xsl:template>
  <xsl:template match="order">
    <h2 id="{@id}"><xsl:value-of select="concat(customer, ', ', region)"/></h2>
    <p><xsl:value-of select="translate(note, 'aeiou', 'AEIOU')"/></p>
    <table>
      <xsl:for-each select="item">
        <xsl:sort select="@price" data-type="number"/>
        <tr>
          <td><a href="#{@product}"><xsl:value-of select="@product"/></a></td>
          <td><xsl:value-of select="@quantity * @price"/></td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>
</xsl:stylesheet>
